#include "engine/base/error.h"
#include "engine/base/paths.h"
#include "engine/base/text.h"
#include "engine/policy/rules/caches.h"
#include "engine/policy/variables/environment_lists.h"
#include "engine/policy/variables/variables.h"
#include "engine/sandbox/network/run_network.h"
#include "engine/sandbox/plan/accounts.h"
#include "engine/sandbox/plan/outside_sockets.h"
#include "engine/sandbox/plan/plan_layers.h"
#include "engine/sandbox/plan/run_cache.h"
#include "engine/sandbox/plan/secret_copies.h"
#include "engine/sandbox/protocol/landlock.h"
#include "engine/sandbox/supervise/run.h"
#include "engine/sandbox/walls/bubblewrap.h"
#include "engine/sandbox/walls/wall.h"

namespace grantscope {
namespace {

void passVariable(const Policy& policy, const std::string& request, RunPlan& plan) {
    const Machine& machine = policy.machine();
    Environment& environment = plan.environment;
    const std::size_t equals = request.find('=');
    const std::string name = request.substr(0, equals);
    if (name.empty() || name.find_first_of(" \t\n") != std::string::npos)
        throw Error("--env takes NAME or NAME=VALUE, not \"" + request + '"');
    if (const VariableRuling ruling = judgeVariable(policy, name, true); !ruling.passes())
        plan.mounts.notices.push_back({.message = name + " is withheld: it is " + ruling.why(machine)});
    else if (equals != std::string::npos)
        environment[name] = request.substr(equals + 1);
    else if (const auto found = machine.environment().find(name); found != machine.environment().end())
        environment[name] = found->second;
}

Environment usualEnvironment(const Policy& policy, const RunRequest& request, const std::string& directory) {
    const Machine& machine = policy.machine();
    Environment environment = request.passesHostVariables ? fixedVariables(machine) : Environment();
    environment.insert({{"PATH", defaultSearchPath}, {"TMPDIR", policy.ownTemp()}, {"PWD", directory}});
    environment["XDG_RUNTIME_DIR"] =
        policy.inputs().abilities().makesUpPaths ? runsRuntimeDirectory : policy.ownTemp();
    for (const std::string& name : passedVariableNames()) {
        const std::optional<std::string> value =
            name.starts_with("XDG_") ? machine.pathVariable(name) : machine.variable(name);
        if (value && request.passesHostVariables)
            environment[name] = *value;
    }
    if (request.streams == Streams::Terminal) {
        environment["TERM"] = "xterm-256color";
        environment["COLORTERM"] = "truecolor";
    }
    return environment;
}

// A graft shows all of its source, and covers all that is mounted beneath its target.
void requireHarmless(const Policy& policy, const MountPlan& plan, const Graft& graft) {
    if (graft.kind == Graft::Kind::Unreadable || graft.kind == Graft::Kind::Text)
        return;
    if (graft.lasts && policy.judgeReal(graft.source, Access::Read).admitted())
        return; // planLayers covers all that is refused there
    if (graft.keepsMasks && graft.kind == Graft::Kind::Layered && graft.target == graft.source &&
        policy.workspace() == graft.source &&
        std::ranges::none_of(plan.mounts,
                             [&graft](const Mount& mount) {
                                 return mount.kind == MountKind::Split && isWithin(mount.path, graft.source);
                             }) &&
        policy.judgeReal(graft.source, Access::Read).admitted())
        return; // all that is refused there is masked, and the wall lays those masks again
    for (const Mount& mount : plan.mounts) {
        const bool covered = isWithin(mount.path, graft.target) && mount.path != graft.target;
        const bool closed = mount.kind == MountKind::Mask || mount.kind == MountKind::Split;
        if ((covered && (closed || graft.kind == Graft::Kind::Writable)) ||
            (closed && isWithin(mount.path, graft.source)))
            throw Error("showing " + graft.source + " at " + graft.target + " would uncover " + mount.path);
    }
    if (graft.kind == Graft::Kind::Layered && !isWhollyReadable(policy, graft.source))
        throw Error("a layer over " + graft.source + " would show files that are refused");
}

RunPlan planRun(const Policy& policy, const RunRequest& request) {
    RunPlan plan{.mounts = wallOf(request.wall).plan(policy),
                 .grafts = request.grafts,
                 .directory = request.directory.value_or(policy.startDirectory())};
    plan.environment = usualEnvironment(policy, request, plan.directory);
    if (request.relocateCaches)
        planCaches(policy, request, plan);
    planNetwork(policy, request, plan);
    for (const auto& [name, value] : request.providerEnvironment)
        plan.environment[name] = value;
    for (const Layer& layer : policy.inputs().layers)
        for (const LayerEntry& entry : layer.others)
            if (entry.list == RootList::Variable && judgeVariable(policy, entry.path).passes())
                passVariable(policy, entry.path, plan);
    for (const std::string& variable : request.passedVariables)
        passVariable(policy, variable, plan);
    if (!policy.inputs().abilities().makesUpPaths)
        return plan;
    std::ranges::move(accountGrafts(policy), std::back_inserter(plan.grafts));
    std::ranges::move(copyGrafts(policy), std::back_inserter(plan.grafts));
    std::ranges::move(hintsOnCopies(policy), std::back_inserter(plan.failureHints));
    for (const Graft& graft : plan.grafts)
        requireHarmless(policy, plan.mounts, graft);
    planLayers(policy, request, plan);
    if (!kernelGuardsSockets())
        std::ranges::move(socketCovers(policy), std::back_inserter(plan.grafts));
    return plan;
}

} // namespace

PreparedRun prepareRun(PolicyInputs inputs, RunRequest request) {
    if (inputs.platform != Platform::Linux)
        throw Error("runs are Linux only; another platform's verdicts can be inspected but not run");
    inputs.readOnlyWorkspace = inputs.readOnlyWorkspace || request.readOnlyWorkspace;
    if (!request.toolchainRoots.empty())
        inputs.toolchainRoots = request.toolchainRoots;
    if (request.atWorkspaceTop)
        inputs.machine =
            Machine(inputs.machine.environment(), inputs.workspace, inputs.machine.fixedPlaces());
    request.wall = wallKindFor(inputs, request.wall);
    wallOf(request.wall).adapt(inputs, request);
    auto policy = std::make_shared<const Policy>(std::move(inputs));
    if (!policy->workspace() && !request.directory)
        throw Error("a run needs a workspace, and " + policy->workspaceRefusal());
    RunPlan plan = planRun(*policy, request);
    return {std::move(policy), std::move(request), std::move(plan)};
}

} // namespace grantscope
