#include "model/policy_loader.h"

#include "engine/base/paths.h"
#include "engine/dialects/sandboxes.h"
#include "engine/policy/files/computed_layer.h"
#include "engine/policy/files/kept_wall.h"
#include "engine/review/acceptances.h"

namespace grantscope {

class PolicyLoader::OptionsCommand : public QUndoCommand {
public:
    OptionsCommand(PolicyLoader& loader, const QString& description, PolicyOptions before)
        : QUndoCommand(description), loader_(loader), before_(std::move(before)), after_(loader.wanted_) {}

    void undo() override { apply(before_); }
    void redo() override { apply(after_); }

private:
    void apply(const PolicyOptions& options) {
        if (std::exchange(loader_.wanted_, options) != options)
            loader_.reload();
    }

    PolicyLoader& loader_;
    PolicyOptions before_;
    PolicyOptions after_;
};

PolicyLoader::PolicyLoader(Machine machine, PolicyOptions options, QObject* parent)
    : QObject(parent), machine_(machine), realMachine_(machine) {
    connect(&watch_, &FileWatch::changed, this, &PolicyLoader::reload);
    switchTo(std::move(machine), std::move(options));
}

void PolicyLoader::switchTo(Machine machine, PolicyOptions options) {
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

void PolicyLoader::reload() {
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
void PolicyLoader::loadPresetsAlone() {
    job_.start(
        [machine = machine_](const std::stop_token& /*stop*/) {
            return std::make_shared<const Policy>(
                PolicyInputs{.machine = machine,
                             .workspace = realPath(machine.currentDirectory()),
                             .presets = builtInPresets()});
        },
        [this](PolicyPtr policy) { adopt(std::move(policy)); }, asProblem());
}

void PolicyLoader::adopt(PolicyPtr policy) {
    loaded_ = wanted_;
    policy_ = std::move(policy);
    watchFiles();
    loadForeign();
    emit policyChanged();
}

InspectedPtr PolicyLoader::inspected() const {
    return foreign_ ? grantscope::inspect(foreign_) : grantscope::inspect(policy_, wanted_.toolchainSpecs);
}

void PolicyLoader::inspect(SandboxOptions sandbox) {
    if (std::exchange(sandbox_, std::move(sandbox)) == sandbox_)
        return;
    foreignJob_.cancel();
    loadForeign();
    if (sandbox_.name.empty() && std::exchange(foreign_, {}))
        emit policyChanged();
}

void PolicyLoader::loadForeign() {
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

void PolicyLoader::watchFiles() {
    const PolicyInputs& inputs = policy_->inputs();
    std::vector<std::string> files{joinPath(machine_.ownHome(XdgHome::Config), "presets"),
                                   keptWallFile(machine_), keptAcceptancesFile(machine_),
                                   machine_.fixedPlaces().restrictFile};
    const std::string workspace =
        wanted_.workspace ? realPath(machine_.locate(*wanted_.workspace)) : inputs.workspace;
    // The config home's denials hold under a named file too.
    files.insert(files.end(), {globalPolicyFile(machine_), computedPolicyFile(machine_),
                               projectPolicyFile(machine_, workspace)});
    if (wanted_.policyFile)
        files.push_back(machine_.locate(*wanted_.policyFile));
    for (const std::string& file : wanted_.restrictFiles)
        files.push_back(machine_.locate(file));
    for (const Preset& preset : inputs.presets)
        if (!preset.file.empty())
            files.push_back(preset.file);
    if (foreign_)
        std::ranges::transform(foreign_->files(), std::back_inserter(files), &SettingsFile::path);
    watch_.watch(files);
}

void PolicyLoader::change(const QString& description, PolicyOptions options) {
    if (std::exchange(wanted_, std::move(options)) == wanted_)
        return;
    pendingChange_ = description;
    reload();
}

void PolicyLoader::adjustOptions(const std::function<void(PolicyOptions&)>& adjust) {
    adjust(wanted_);
    adjust(loaded_);
}

Job::Failure PolicyLoader::asProblem() {
    return [this](const QString& message) { emit problem(message); };
}

} // namespace grantscope
