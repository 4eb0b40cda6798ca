#include "engine/base/paths.h"
#include "engine/policy/files/computed_layer.h"
#include "engine/policy/files/kept_specifications.h"
#include "engine/policy/files/team_policy.h"
#include "model/common/text.h"
#include "model/session.h"

#include <QPointer>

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
        PolicyOptions& window = session_.wanted_;
        std::ranges::copy(moved_.added, std::back_inserter(window.entries));
        std::ranges::copy(moved_.addedSpecs, std::back_inserter(window.toolchainSpecs));
        if (moved_.presets)
            window.presets = moved_.presets->after;
        write(done_.inverse());
    }

    void redo() override {
        if (std::exchange(justSaved_, false))
            return;
        dropFromOptions(session_.wanted_, moved_);
        write(done_);
    }

private:
    void write(const PolicyEdit& edit) {
        Session* session = &session_;
        session->saves_.add([store = store_, edit] { return store.apply(edit); },
                            [session](const PolicyEdit& /*done*/) { session->reload(); },
                            [session](const QString& message) {
                                session->reload();
                                session->saveFailures_ << message;
                                emit session->problem(message);
                            });
    }

    Session& session_;
    PolicyStore store_;
    PolicyEdit done_;
    PolicyEdit moved_; ///< from the window to the file
    bool justSaved_ = true;
};

std::vector<SavePlace> Session::savePlaces() const {
    const auto file = [this](GrantScope scope) { return grantFile(*policy_, wanted_, scope); };
    if (!policy_ || (wanted_.policyFile && isComputedPolicy(*wanted_.policyFile)))
        return {};
    if (wanted_.policyFile)
        return {{tr("Save in %1").arg(displayText(baseName(*wanted_.policyFile))), file(GrantScope::Global)}};
    std::vector<SavePlace> places;
    if (policy_->workspace())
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
            name = presetReference(machine_, {.file = machine_.expand(name, base)});
    return names;
}

// Those that the files choose, which the window's switches override.
std::vector<std::string> Session::savedPresets() const {
    std::vector<std::string> names;
    std::ranges::transform(builtInPresets(), std::back_inserter(names), &Preset::name);
    for (const Layer& layer : policy_->inputs().layers)
        if (layer.presets && layer.source != unsavedSource)
            names = presetReferences(*layer.presets, parentPath(layer.source));
    return names;
}

PolicyEdit Session::unsaved() const {
    if (!policy_)
        return {};
    PolicyEdit edit{.added = wanted_.entries};
    if (wanted_.presets) {
        const PresetChange change{savedPresets(),
                                  presetReferences(*wanted_.presets, machine_.currentDirectory())};
        if (!std::ranges::is_permutation(*change.before, *change.after))
            edit.presets = change;
    }
    const std::vector<std::string> all = specifications();
    for (std::size_t own = specificationsInUse(policy_->inputs(), {}).size(); own < all.size(); ++own)
        edit.addedSpecs.push_back(machine_.abbreviate(all[own]));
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

void Session::save(const QString& description, const std::string& file, const PolicyEdit& edit) {
    const PolicyStore store(policy_, file);
    saves_.add([store, edit] { return store.apply(edit); },
               [this, description, store, edit, home = machine_.home()](const PolicyEdit& done) {
                   if (home != machine_.home())
                       return;
                   PolicyEdit moved = takeOutOfWindow(store.file(), edit);
                   if (!done.empty() || !moved.empty())
                       undoStack_.push(new SaveCommand(*this, description, store, done, std::move(moved)));
                   reload();
               },
               [this](const QString& message) {
                   saveFailures_ << message;
                   emit problem(message);
               });
}

// Gives what the window held of the saved changes, spelt as its options had them.
PolicyEdit Session::takeOutOfWindow(const std::string& file, const PolicyEdit& saved) {
    PolicyEdit moved;
    for (const LayerEntry& entry : saved.added)
        if (std::ranges::count(wanted_.entries, entry) > 0)
            moved.added.push_back(entry);
    for (const std::string& spec : wanted_.toolchainSpecs)
        if (std::ranges::count(saved.addedSpecs, machine_.abbreviate(machine_.locate(spec))) > 0)
            moved.addedSpecs.push_back(spec);
    if (saved.presets && wanted_.presets &&
        saved.presets->after == presetReferences(*wanted_.presets, machine_.currentDirectory())) {
        // The last file that names presets chooses them, and the global one comes first.
        const std::vector<Layer>& layers = policy_->inputs().layers;
        const auto overriding = std::ranges::find_if(layers, [&](const Layer& layer) {
            return file == globalPolicyFile(machine_) && layer.presets && layer.source != file &&
                   layer.source != unsavedSource;
        });
        if (overriding == layers.end())
            moved.presets = PresetChange{.after = wanted_.presets};
        else
            emit problem(
                tr("The presets are saved for other projects. Here %1 chooses its own, so save them for "
                   "this project too.")
                    .arg(displayPath(machine_, overriding->source)));
    }
    dropFromOptions(wanted_, moved);
    dropFromOptions(loaded_, moved);
    return moved;
}

void Session::saveAsTeamPolicy(const std::string& name) {
    saves_.add([machine = machine_, options = wanted_,
                name] { return saveTeamPolicy(*loadPolicy(machine, options), options.toolchainSpecs, name); },
               [this, name, saved = wanted_, home = machine_.home()](const std::string& file) {
                   if (home != machine_.home())
                       return;
                   PolicyOptions next = wanted_;
                   dropFromOptions(next, {.added = saved.entries,
                                          .presets = PresetChange(),
                                          .addedSpecs = saved.toolchainSpecs});
                   next.policyFile = file;
                   change(tr("use the team policy %1").arg(displayText(name)), std::move(next));
               },
               [this](const QString& message) {
                   saveFailures_ << message;
                   emit problem(message);
               });
}

void Session::afterSaves(QObject* context, std::function<void(const QString& failure)> next) {
    if (!saves_.busy())
        return next({});
    saves_.add([] { return true; },
               [this, alive = QPointer(context), next = std::move(next),
                before = saveFailures_.size()](bool /*done*/) {
                   if (alive)
                       next(saveFailures_.value(before));
               });
}

bool Session::canRemoveFrom(const std::string& source) {
    return source == unsavedSource || (source.starts_with('/') && !isComputedPolicy(source));
}

void Session::removeEntries(const std::vector<LayerEntry>& entries, const std::string& source) {
    const QString description = entries.size() == 1 ? tr("remove %1").arg(displayText(entries.front().path))
                                                    : tr("remove %1 rules").arg(displayCount(entries.size()));
    if (source != unsavedSource)
        return save(description, source, {.removed = entries});
    PolicyOptions next = wanted_;
    dropFromOptions(next, {.added = entries});
    change(description, std::move(next));
}

} // namespace grantscope
