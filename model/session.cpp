#include "model/session.h"

#include "engine/base/paths.h"
#include "engine/policy/computed_layer.h"
#include "model/common/text.h"

#include <QPointer>

namespace grantscope {
namespace {

QString describeEntries(const std::vector<LayerEntry>& entries) {
    const LayerEntry& first = entries.front();
    const QString text = (first.list == RootList::Deny ? Session::tr("deny %1") : Session::tr("grant %1"))
                             .arg(displayText(first.path));
    return entries.size() == 1 ? text
                               : Session::tr("%1 and %2 more").arg(text, displayCount(entries.size() - 1));
}

} // namespace

class Session::OptionsCommand : public QUndoCommand {
public:
    OptionsCommand(Session& session, const QString& description, PolicyOptions before)
        : QUndoCommand(description), session_(session), before_(std::move(before)), after_(session.wanted_) {}

    void undo() override { apply(before_); }
    void redo() override { apply(after_); }

private:
    void apply(const PolicyOptions& options) {
        if (std::exchange(session_.wanted_, options) != options)
            session_.reload();
    }

    Session& session_;
    PolicyOptions before_;
    PolicyOptions after_;
};

// Undone by the inverse edit, not by the old text, so that what others have saved since stays.
class Session::SaveCommand : public QUndoCommand {
public:
    SaveCommand(Session& session, const QString& description, PolicyStore store, PolicyEdit done,
                std::vector<LayerEntry> moved)
        : QUndoCommand(description), session_(session), store_(std::move(store)), done_(std::move(done)),
          moved_(std::move(moved)) {}

    void undo() override {
        std::vector<LayerEntry>& unsaved = session_.wanted_.entries;
        unsaved.insert(unsaved.end(), moved_.begin(), moved_.end());
        write(done_.inverse());
    }

    void redo() override {
        if (std::exchange(justSaved_, false))
            return;
        for (const LayerEntry& entry : moved_)
            std::erase(session_.wanted_.entries, entry);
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
    std::vector<LayerEntry> moved_; ///< from the window to the file
    bool justSaved_ = true;
};

Session::Session(Host host, PolicyOptions options, QObject* parent)
    : QObject(parent), host_(host), realHost_(host) {
    connect(&watch_, &FileWatch::changed, this, &Session::reload);
    switchTo(std::move(host), std::move(options));
}

void Session::switchTo(Host host, PolicyOptions options) {
    host_ = std::move(host);
    wanted_ = std::move(options);
    wanted_.entrySource = unsavedSource;
    loaded_ = wanted_;
    pendingChange_.clear();
    undoStack_.clear();
    reload();
}

void Session::reload() {
    watch_.markSeen();
    job_.start([host = host_,
                options = wanted_](const std::stop_token& /*stop*/) { return loadPolicy(host, options); },
               [this](PolicyPtr policy) {
                   if (!pendingChange_.isEmpty())
                       undoStack_.push(new OptionsCommand(*this, std::exchange(pendingChange_, {}), loaded_));
                   adopt(std::move(policy));
                   if (std::exchange(filesBroken_, false))
                       emit recovered();
               },
               [this](const QString& message) {
                   filesBroken_ = filesBroken_ || wanted_ == loaded_ || !policy_;
                   pendingChange_.clear();
                   if (!policy_ || policy_->host().home() != host_.home())
                       loadPresetsAlone();
                   else
                       wanted_ = loaded_;
                   emit problem(message);
               });
}

// Something to inspect. The options stay, so a run, which loads them again, fails on what is wrong in them.
void Session::loadPresetsAlone() {
    job_.start(
        [host = host_](const std::stop_token& /*stop*/) {
            return std::make_shared<const Policy>(PolicyInputs{
                .host = host, .workspace = realPath(host.currentDirectory()), .presets = builtInPresets()});
        },
        [this](PolicyPtr policy) { adopt(std::move(policy)); });
}

void Session::adopt(PolicyPtr policy) {
    loaded_ = wanted_;
    policy_ = std::move(policy);
    watchFiles();
    emit policyChanged();
}

void Session::watchFiles() {
    const PolicyInputs& inputs = policy_->inputs();
    std::vector<std::string> files{joinPath(host_.ownHome(XdgHome::Config), "presets")};
    const std::string workspace =
        wanted_.workspace ? realPath(host_.locate(*wanted_.workspace)) : inputs.workspace;
    if (wanted_.policyFile)
        files.push_back(host_.locate(*wanted_.policyFile));
    else
        files.insert(files.end(), {globalPolicyFile(host_), computedPolicyFile(host_),
                                   projectPolicyFile(host_, workspace)});
    for (const std::string& file : wanted_.restrictFiles)
        files.push_back(host_.locate(file));
    for (const Preset& preset : inputs.presets)
        if (!preset.file.empty())
            files.push_back(preset.file);
    watch_.watch(files);
}

void Session::change(const QString& description, PolicyOptions options) {
    if (std::exchange(wanted_, std::move(options)) == wanted_)
        return;
    pendingChange_ = description;
    reload();
}

void Session::addEntries(const std::vector<LayerEntry>& entries) {
    PolicyOptions next = wanted_;
    for (const LayerEntry& entry : entries)
        if (std::ranges::find(wanted_.entries, entry) == wanted_.entries.end())
            next.entries.push_back(entry);
    change(describeEntries(entries), std::move(next));
}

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

void Session::saveEntries(const std::string& file, const std::vector<LayerEntry>& entries) {
    if (!entries.empty())
        save(tr("save: %1").arg(describeEntries(entries)), file, {.added = entries});
}

void Session::save(const QString& description, const std::string& file, const PolicyEdit& edit) {
    const PolicyStore store(policy_, file);
    saves_.add([store, edit] { return store.apply(edit); },
               [this, description, store, saved = edit.added, home = host_.home()](const PolicyEdit& done) {
                   if (home != host_.home())
                       return;
                   std::vector<LayerEntry> moved;
                   for (const LayerEntry& entry : saved)
                       if (std::erase(wanted_.entries, entry) > 0) {
                           std::erase(loaded_.entries, entry);
                           moved.push_back(entry);
                       }
                   if (!done.empty() || !moved.empty())
                       undoStack_.push(new SaveCommand(*this, description, store, done, std::move(moved)));
                   reload();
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

void Session::removeEntry(const LayerEntry& entry, const std::string& source) {
    const QString description = tr("remove %1").arg(displayText(entry.path));
    if (source != unsavedSource)
        return save(description, source, {.removed = {entry}});
    PolicyOptions next = wanted_;
    std::erase(next.entries, entry);
    change(description, std::move(next));
}

void Session::setPlatform(Platform platform) {
    PolicyOptions next = wanted_;
    next.platform = platform;
    change(tr("show the verdicts for %1").arg(displayText(nameOf(platform))), std::move(next));
}

void Session::setRestricted(const std::string& file, bool restricted) {
    PolicyOptions next = wanted_;
    std::erase(next.restrictFiles, file);
    if (restricted)
        next.restrictFiles.push_back(file);
    change((restricted ? tr("restrict by %1") : tr("lift %1")).arg(displayPath(host_, file)),
           std::move(next));
}

void Session::setPresetEnabled(const std::string& nameOrFile, bool enabled) {
    PolicyOptions next = wanted_;
    if (!next.presets) {
        next.presets.emplace();
        for (const Preset& preset : policy_ ? policy_->inputs().presets : builtInPresets())
            next.presets->push_back(preset.file.empty() ? preset.name : preset.file);
    }
    std::erase(*next.presets, nameOrFile);
    if (enabled)
        next.presets->push_back(nameOrFile);
    change((enabled ? tr("switch on %1") : tr("switch off %1")).arg(displayText(nameOrFile)),
           std::move(next));
}

void Session::setWorkspace(const std::string& directory) {
    PolicyOptions next = wanted_;
    next.workspace = directory;
    change(tr("choose the workspace"), std::move(next));
}

void Session::setPolicyFile(const std::optional<std::string>& file) {
    PolicyOptions next = wanted_;
    next.policyFile = file;
    next.presets.reset(); // so that the file's own choice shows
    change(file ? tr("open %1").arg(displayPath(host_, *file)) : tr("close the policy file"),
           std::move(next));
}

} // namespace grantscope
