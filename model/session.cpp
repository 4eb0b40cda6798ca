#include "model/session.h"

#include "engine/base/error.h"
#include "engine/base/paths.h"
#include "engine/dialects/sandboxes.h"
#include "engine/policy/files/computed_layer.h"
#include "engine/policy/files/kept_specifications.h"
#include "engine/policy/files/kept_wall.h"
#include "model/common/text.h"
#include "model/review/inspected.h"

namespace grantscope {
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

Session::Session(Machine machine, PolicyOptions options, QObject* parent)
    : QObject(parent), machine_(machine), realMachine_(machine) {
    connect(&watch_, &FileWatch::changed, this, &Session::reload);
    switchTo(std::move(machine), std::move(options));
}

void Session::switchTo(Machine machine, PolicyOptions options) {
    machine_ = std::move(machine);
    wanted_ = std::move(options);
    wanted_.entrySource = unsavedSource;
    loaded_ = wanted_;
    sandbox_ = {};
    foreign_.reset();
    foreignJob_.cancel();
    pendingChange_.clear();
    undoStack_.clear();
    reload();
}

void Session::reload() {
    watch_.markSeen();
    job_.start([machine = machine_,
                options = wanted_](const std::stop_token& /*stop*/) { return loadPolicy(machine, options); },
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
                   if (!policy_ || policy_->machine().home() != machine_.home())
                       loadPresetsAlone();
                   else
                       wanted_ = loaded_;
                   emit problem(message);
               });
}

// Something to inspect. The options stay, so a run, which loads them again, fails on what is wrong in them.
void Session::loadPresetsAlone() {
    job_.start(
        [machine = machine_](const std::stop_token& /*stop*/) {
            return std::make_shared<const Policy>(
                PolicyInputs{.machine = machine,
                             .workspace = realPath(machine.currentDirectory()),
                             .presets = builtInPresets()});
        },
        [this](PolicyPtr policy) { adopt(std::move(policy)); });
}

void Session::adopt(PolicyPtr policy) {
    loaded_ = wanted_;
    policy_ = std::move(policy);
    watchFiles();
    loadForeign();
    emit policyChanged();
}

Inspected Session::inspected() const {
    return {policy_, foreign_, wanted_.toolchainSpecs};
}

void Session::inspect(SandboxOptions sandbox) {
    if (std::exchange(sandbox_, std::move(sandbox)) == sandbox_)
        return;
    foreignJob_.cancel();
    loadForeign();
    if (sandbox_.name.empty() && std::exchange(foreign_, {}))
        emit policyChanged();
}

void Session::loadForeign() {
    if (sandbox_.name.empty() || !policy_)
        return;
    SandboxOptions options = sandbox_;
    options.workspace = options.workspace.value_or(policy_->inputs().workspace);
    foreignJob_.start([machine = machine_,
                       options](const std::stop_token& /*stop*/) { return loadSandbox(machine, options); },
                      [this](ForeignPolicyPtr foreign) {
                          foreign_ = std::move(foreign);
                          watchFiles();
                          emit policyChanged();
                          if (std::exchange(foreignBroken_, false) && !filesBroken_)
                              emit recovered();
                      },
                      [this](const QString& message) {
                          foreignBroken_ = true;
                          // What is showing stays, and goes on being followed.
                          if (!foreign_ || foreign_->options().name != sandbox_.name ||
                              foreign_->options().file != sandbox_.file)
                              sandbox_ = foreign_ ? SandboxOptions{.name = foreign_->options().name,
                                                                   .file = foreign_->options().file}
                                                  : SandboxOptions();
                          emit problem(message);
                      });
}

void Session::watchFiles() {
    const PolicyInputs& inputs = policy_->inputs();
    std::vector<std::string> files{joinPath(machine_.ownHome(XdgHome::Config), "presets"),
                                   keptWallFile(machine_)};
    const std::string workspace =
        wanted_.workspace ? realPath(machine_.locate(*wanted_.workspace)) : inputs.workspace;
    if (wanted_.policyFile)
        files.push_back(machine_.locate(*wanted_.policyFile));
    else
        files.insert(files.end(), {globalPolicyFile(machine_), computedPolicyFile(machine_),
                                   projectPolicyFile(machine_, workspace)});
    for (const std::string& file : wanted_.restrictFiles)
        files.push_back(machine_.locate(file));
    for (const Preset& preset : inputs.presets)
        if (!preset.file.empty())
            files.push_back(preset.file);
    if (foreign_)
        std::ranges::transform(foreign_->files(), std::back_inserter(files), &SettingsFile::path);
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
    change(describe({.added = entries}), std::move(next));
}

void Session::setPlatform(Platform platform) {
    PolicyOptions next = wanted_;
    next.platform = platform;
    change(tr("show the verdicts for %1").arg(displayText(nameOf(platform))), std::move(next));
}

void Session::setWall(WallChoice wall, bool keeps) {
    PolicyOptions next = wanted_;
    next.wall = wall;
    change(wall == WallChoice::Landlock ? tr("use the Landlock wall") : tr("use namespaces"),
           std::move(next));
    try {
        if (keeps)
            keepWall(realMachine_, wall);
    } catch (const Error& error) {
        emit problem(displayLines(error.what()));
    }
}

WallChoice Session::wall() const {
    return wanted_.wall.value_or(policy_ ? policy_->inputs().wall : WallChoice::Namespaces);
}

void Session::setRestricted(const std::string& file, bool restricted) {
    PolicyOptions next = wanted_;
    std::erase(next.restrictFiles, file);
    if (restricted)
        next.restrictFiles.push_back(file);
    change((restricted ? tr("restrict by %1") : tr("lift %1")).arg(displayPath(machine_, file)),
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
    if (policy_ && std::ranges::is_permutation(presetReferences(*next.presets, machine_.currentDirectory()),
                                               savedPresets()))
        next.presets.reset(); // switched back, so the files choose again
    change((enabled ? tr("switch on %1") : tr("switch off %1")).arg(displayText(nameOrFile)),
           std::move(next));
}

std::vector<std::string> Session::specifications() const {
    return specificationsInUse(policy_ ? policy_->inputs() : PolicyInputs{.machine = machine_},
                               wanted_.toolchainSpecs);
}

void Session::setSpecificationLoaded(const std::string& file, bool loaded) {
    const auto isIt = [this, real = realPath(file)](const std::string& other) {
        return realPath(machine_.locate(other)) == real;
    };
    if (std::ranges::any_of(specifications(), isIt) == loaded)
        return reload();
    const QString description = (loaded ? tr("load %1") : tr("unload %1")).arg(displayPath(machine_, file));
    PolicyOptions next = wanted_;
    std::erase_if(next.toolchainSpecs, isIt);
    if (loaded)
        next.toolchainSpecs.push_back(file);
    change(description, std::move(next));
    if (loaded || !policy_)
        return;
    for (const Layer& layer : policy_->inputs().layers) {
        if (std::ranges::none_of(keptSpecifications(machine_, layer), isIt))
            continue;
        if (canRemoveFrom(layer.source))
            save(description, layer.source, {.removedSpecs = {file}});
        else
            emit problem(tr("%1 computes its specifications; take this one out there.")
                             .arg(displayPath(machine_, layer.source)));
    }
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
    change(file ? tr("open %1").arg(displayPath(machine_, *file)) : tr("close the policy file"),
           std::move(next));
}

} // namespace grantscope
