#include "engine/base/paths.h"
#include "engine/policy/files/computed_layer.h"
#include "engine/policy/files/kept_specifications.h"
#include "engine/policy/files/team_policy.h"
#include "model/common/text.h"
#include "model/session.h"

#include <QPointer>
#include <QTimer>

namespace grantscope {
namespace {

QString describeEntry(const LayerEntry& entry) {
    return displayText(entry.kind().action) + ' ' + displayText(entry.path);
}

QString describeSpecification(const std::string& file) {
    return Session::tr("use the specification %1").arg(displayText(file));
}

void dropFromOptions(PolicyOptions& options, const PolicyEdit& moved) {
    for (const LayerEntry& entry : moved.added)
        std::erase(options.entries, entry);
    for (const std::string& file : moved.addedSpecs)
        std::erase(options.toolchainSpecs, file);
    if (moved.presets)
        options.presets.reset();
}

} // namespace

// Undone by the inverse edit, not by the old text, so that what others have saved since stays.
class Session::SaveCommand : public QUndoCommand {
public:
    SaveCommand(Session& session, const QString& description, PolicyStore store, PolicyEdit done,
                PolicyEdit moved)
        : QUndoCommand(description), session_(session), store_(std::move(store)), done_(std::move(done)),
          moved_(std::move(moved)) {}

    void undo() override {
        session_.adjustOptions([this](PolicyOptions& window) {
            std::ranges::copy(moved_.added, std::back_inserter(window.entries));
            std::ranges::copy(moved_.addedSpecs, std::back_inserter(window.toolchainSpecs));
            if (moved_.presets)
                window.presets = moved_.presets->after;
        });
        write(done_.inverse());
    }

    void redo() override {
        if (std::exchange(justSaved_, false))
            return;
        session_.adjustOptions([this](PolicyOptions& window) { dropFromOptions(window, moved_); });
        write(done_);
    }

private:
    void write(const PolicyEdit& edit) {
        session_.rewrite([store = store_, edit] { store.apply(edit); });
    }

    Session& session_;
    PolicyStore store_;
    PolicyEdit done_;
    PolicyEdit moved_; ///< from the window to the file
    bool justSaved_ = true;
};

// A whole text has no inverse edit, so this is undone only while the file is as it was left.
class Session::FileCommand : public QUndoCommand {
public:
    FileCommand(Session& session, SavedEdit saved, const QString& description)
        : QUndoCommand(!description.isEmpty() ? description
                                              : (saved.before ? tr("change %1") : tr("create %1"))
                                                    .arg(displayPath(session.machine(), saved.file))),
          session_(session), saved_(std::move(saved)) {}

    void undo() override { takeBack(saved_); }

    void redo() override {
        if (!std::exchange(justSaved_, false))
            takeBack(saved_.reversed());
    }

private:
    void takeBack(const SavedEdit& edit) {
        session_.rewrite([edit, own = session_.policy()] { undoEdit(edit, *own); });
    }

    Session& session_;
    SavedEdit saved_;
    bool justSaved_ = true;
};

Job::Failure Session::asSaveFailure() {
    return [this](const QString& message) {
        saveFailures_ << message;
        emit problem(message);
    };
}

// For undo and redo, which have changed the options already, and so reload whether or not the file follows.
void Session::rewrite(std::function<void()> write) {
    saves_.add(
        [write = std::move(write)] {
            write();
            return true;
        },
        [this](bool /*written*/) { reload(); },
        [this](const QString& message) {
            reload();
            asSaveFailure()(message);
        });
}

void Session::saveSettings(const SettingsChange& settings, QObject* context,
                           std::function<void(const QString& failure)> next) {
    saveFile(
        {}, [settings](const Policy& own) { return saveSettingsChange(settings, own); }, context,
        std::move(next));
}

void Session::saveFile(const QString& description, std::function<SavedEdit(const Policy&)> write,
                       QObject* context, std::function<void(const QString& failure)> next) {
    const auto finish = [this, alive = QPointer(context), next = std::move(next)](const QString& failure) {
        if (alive)
            next(failure);
        else if (!failure.isEmpty())
            emit problem(failure);
    };
    saves_.add([write = std::move(write), own = policy()] { return write(*own); },
               [this, description, finish](const SavedEdit& saved) {
                   noteSaved(saved, description);
                   reload();
                   finish({});
               },
               finish);
}

void Session::noteSaved(const SavedEdit& saved, const QString& description) {
    if (saved.changed())
        undoStack().push(new FileCommand(*this, saved, description));
}

void Session::keepSpecification(const SavedEdit& saved, const std::string& policyFile) {
    if (!policyFile.empty())
        return save(tr("save %1").arg(displayPath(machine(), saved.file)), policyFile,
                    {.addedSpecs = {machine().abbreviate(saved.file)}}, saved);
    noteSaved(saved);
    setSpecificationLoaded(saved.file, true);
}

void Session::step(bool back) {
    // A change joins the stack only once it has loaded. Undoing sooner would take back the one before it.
    if (loading())
        return QTimer::singleShot(10, this, [this, back] { step(back); });
    QUndoStack& stack = undoStack();
    if (back ? !stack.canUndo() : !stack.canRedo())
        return;
    const QString sentence =
        back ? tr("Undid “%1”").arg(stack.undoText()) : tr("Redid “%1”").arg(stack.redoText());
    back ? stack.undo() : stack.redo();
    afterSaves(this, [this, sentence](const QString& failure) {
        if (failure.isEmpty())
            emit stepped(sentence);
    });
}

std::vector<SavePlace> Session::savePlaces() const {
    const auto file = [this](GrantScope scope) { return grantFile(*policy(), options(), scope); };
    if (!policy() || (options().policyFile && isComputedPolicy(*options().policyFile)))
        return {};
    if (options().policyFile)
        return {
            {tr("Save in %1").arg(displayText(baseName(*options().policyFile))), file(GrantScope::Global)}};
    std::vector<SavePlace> places;
    if (policy()->workspace())
        places.push_back({tr("Save for this project"), file(GrantScope::Project)});
    places.push_back({tr("Save for all projects"), file(GrantScope::Global)});
    return places;
}

QString Session::describe(const PolicyEdit& edit) {
    const std::size_t count = edit.added.size() + edit.addedSpecs.size() + (edit.presets ? 1 : 0);
    const QString first = !edit.added.empty()        ? describeEntry(edit.added.front())
                          : !edit.addedSpecs.empty() ? describeSpecification(edit.addedSpecs.front())
                                                     : tr("the choice of presets");
    return count <= 1 ? first : tr("%1 and %2 more").arg(first, displayCount(count - 1));
}

std::vector<std::string> Session::presetReferences(std::vector<std::string> names,
                                                   std::string_view base) const {
    for (std::string& name : names)
        if (name.find('/') != std::string::npos || name.ends_with(".json"))
            name = presetReference(machine(), {.file = machine().expand(name, base)});
    return names;
}

// Those that the files choose, which the window's switches override.
std::vector<std::string> Session::savedPresets() const {
    std::vector<std::string> names;
    std::ranges::transform(builtInPresets(), std::back_inserter(names), &Preset::name);
    for (const Layer& layer : policy()->inputs().layers)
        if (layer.presets && layer.source != unsavedSource)
            names = presetReferences(*layer.presets, parentPath(layer.source));
    return names;
}

PolicyEdit Session::unsaved() const {
    if (!policy())
        return {};
    PolicyEdit edit{.added = options().entries};
    if (options().presets) {
        const PresetChange change{savedPresets(),
                                  presetReferences(*options().presets, machine().currentDirectory())};
        if (!std::ranges::is_permutation(*change.before, *change.after))
            edit.presets = change;
    }
    const std::vector<std::string> all = specifications();
    for (std::size_t own = specificationsInUse(policy()->inputs(), {}).size(); own < all.size(); ++own)
        edit.addedSpecs.push_back(machine().abbreviate(all[own]));
    return edit;
}

QStringList Session::describeUnsaved() const {
    const PolicyEdit edit = unsaved();
    QStringList lines;
    const auto listSwitches = [&lines](const QString& text, const PresetChoice& with,
                                       const PresetChoice& without) {
        for (const std::string& name : *with)
            if (std::ranges::count(*without, name) == 0)
                lines << text.arg(displayText(name));
    };
    if (edit.presets) {
        listSwitches(tr("switch off %1"), edit.presets->before, edit.presets->after);
        listSwitches(tr("switch on %1"), edit.presets->after, edit.presets->before);
    }
    std::ranges::transform(edit.added, std::back_inserter(lines), describeEntry);
    std::ranges::transform(edit.addedSpecs, std::back_inserter(lines), describeSpecification);
    return lines;
}

void Session::saveChanges(const std::string& file, const PolicyEdit& changes) {
    if (!changes.empty())
        save(tr("save: %1").arg(describe(changes)), file, changes);
}

void Session::save(const QString& description, const std::string& file, const PolicyEdit& edit,
                   const SavedEdit& with) {
    const PolicyStore store(policy(), file);
    saves_.add([store, edit] { return store.apply(edit); },
               [this, description, store, edit, with, home = machine().home()](const PolicyEdit& done) {
                   if (home != machine().home())
                       return;
                   PolicyEdit moved = takeOutOfWindow(store.file(), edit);
                   if (done.empty() && moved.empty()) {
                       noteSaved(with);
                   } else {
                       undoStack().beginMacro(description);
                       noteSaved(with);
                       undoStack().push(new SaveCommand(*this, description, store, done, std::move(moved)));
                       undoStack().endMacro();
                   }
                   reload();
               },
               [this, with](const QString& message) {
                   noteSaved(with);
                   asSaveFailure()(message);
               });
}

// Gives what the window held of the saved changes, spelt as its options had them.
PolicyEdit Session::takeOutOfWindow(const std::string& file, const PolicyEdit& saved) {
    PolicyEdit moved;
    for (const LayerEntry& entry : saved.added)
        if (std::ranges::count(options().entries, entry) > 0)
            moved.added.push_back(entry);
    for (const std::string& spec : options().toolchainSpecs)
        if (std::ranges::count(saved.addedSpecs, machine().abbreviate(machine().locate(spec))) > 0)
            moved.addedSpecs.push_back(spec);
    if (saved.presets && options().presets &&
        saved.presets->after == presetReferences(*options().presets, machine().currentDirectory())) {
        // The last file that names presets chooses them, and the global one comes first.
        const std::vector<Layer>& layers = policy()->inputs().layers;
        const auto overriding = std::ranges::find_if(layers, [&](const Layer& layer) {
            return file == globalPolicyFile(machine()) && layer.presets && layer.source != file &&
                   layer.source != unsavedSource;
        });
        if (overriding == layers.end())
            moved.presets = PresetChange{.after = options().presets};
        else
            emit problem(
                tr("The presets are saved for other projects. Here %1 chooses its own, so save them for "
                   "this project too.")
                    .arg(displayPath(machine(), overriding->source)));
    }
    adjustOptions([&moved](PolicyOptions& window) { dropFromOptions(window, moved); });
    return moved;
}

void Session::saveAsTeamPolicy(const std::string& name) {
    saves_.add([here = machine(), asked = options(),
                name] { return saveTeamPolicy(*loadPolicy(here, asked), asked.toolchainSpecs, name).file; },
               [this, name, saved = options(), home = machine().home()](const std::string& file) {
                   if (home != machine().home())
                       return;
                   PolicyOptions next = options();
                   dropFromOptions(next, {.added = saved.entries,
                                          .presets = PresetChange(),
                                          .addedSpecs = saved.toolchainSpecs});
                   next.policyFile = file;
                   change(tr("use the team policy %1").arg(displayText(name)), std::move(next));
               },
               asSaveFailure());
}

void Session::afterSaves(QObject* context, std::function<void(const QString& failure)> next) {
    if (!saves_.busy())
        return next({});
    saves_.add([] { return true; },
               [this, alive = QPointer(context), next = std::move(next),
                before = saveFailures_.size()](bool /*done*/) {
                   if (alive)
                       next(saveFailures_.value(before));
               },
               asProblem());
}

bool Session::canRemoveFrom(const std::string& source) {
    return source == unsavedSource || (source.starts_with('/') && !isComputedPolicy(source));
}

void Session::removeEntries(const std::vector<LayerEntry>& entries, const std::string& source) {
    const QString description = entries.size() == 1 ? tr("remove %1").arg(displayText(entries.front().path))
                                                    : tr("remove %1 rules").arg(displayCount(entries.size()));
    if (source != unsavedSource)
        return save(description, source, {.removed = entries});
    PolicyOptions next = options();
    dropFromOptions(next, {.added = entries});
    change(description, std::move(next));
}

} // namespace grantscope
