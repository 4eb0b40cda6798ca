#include "engine/sandbox/doctor/doctor.h"

#include "engine/base/error.h"
#include "engine/base/paths.h"
#include "engine/base/text.h"
#include "engine/policy/files/machine_restriction.h"
#include "engine/sandbox/plan/notices.h"
#include "engine/sandbox/protocol/landlock.h"
#include "engine/sandbox/supervise/run.h"
#include "engine/sandbox/walls/landlock_wall.h"
#include "engine/sandbox/walls/wall.h"

namespace grantscope {
namespace {

using Status = Check::Status;

// A confined shell must read one file and fail to read another.
class Probe {
public:
    Probe(const Machine& machine, PolicyPtr operatorPolicy, WallChoice wall)
        : operatorPolicy_(std::move(operatorPolicy)) {
        const std::string workspace = joinPath(scratch_.path(), "project");
        scratch_.write("project/open", "open\n");
        scratch_.write("closed", "closed\n");
        Environment environment{{"HOME", scratch_.path()}};
        if (const std::optional<std::string> searchPath = machine.variable("PATH"))
            environment["PATH"] = *searchPath;
        // No restrict file applies: the command is ours, and a ceiling would seldom admit its throwaway
        // workspace.
        policy_ = std::make_shared<const Policy>(PolicyInputs{.machine = {environment, workspace},
                                                              .workspace = workspace,
                                                              .presets = builtInPresets(),
                                                              .wall = wall});
    }

    /// Gives `passed` if the trial passes.
    Check check(Check passed, Watch watch, WallKind wall, Status ifFailed) const {
        const std::optional<SetupError> error = attempt(watch, wall);
        if (!error)
            return passed;
        return {std::move(passed.name), ifFailed, error->what(), std::string(remedyFor(error->failure()))};
    }

private:
    std::optional<SetupError> attempt(Watch watch, WallKind wall) const {
        std::optional<SetupError> fallback;
        bool reported = false;
        const RunObserver observer{.onEvent =
                                       [&](const AccessEvent& event) {
                                           reported = reported || (event.path == closed_ &&
                                                                   event.outcome == Outcome::Refused);
                                       },
                                   .onFallback = [&fallback](const SetupError& cause) { fallback = cause; }};
        const RunResult result =
            runConfined(*policy_,
                        {.commands = {{"/bin/sh", "-c", R"(read x < open && ! (read x < "$0"))", closed_}},
                         .watch = watch,
                         .wall = wall,
                         .timeLimit = std::chrono::seconds(20),
                         .operatorPolicy = operatorPolicy_},
                        observer, RunControl());
        if (fallback && watch == Watch::Skeleton)
            return fallback;
        if (!result.succeeded())
            return SetupError(result.failure, result.message.empty()
                                                  ? "the trial run went wrong: " + result.summary()
                                                  : result.message);
        if (watch != Watch::Off && !reported)
            return SetupError(Failure::Other, "the trial run's refusal was not reported");
        return std::nullopt;
    }

    ScratchDirectory scratch_{"grantscope-doctor"};
    std::string closed_ = joinPath(scratch_.path(), "closed");
    PolicyPtr operatorPolicy_;
    PolicyPtr policy_;
};

std::vector<Check> checkFacilities(const Probe& probe) {
    std::vector<Check> checks{probe.check(
        {"bubblewrap", Status::Ok, "a confined shell read the workspace and was refused its home"},
        Watch::Off, WallKind::Plain, Status::Failed)};
    const bool confines = checks.back().status == Status::Ok;
    const auto tryWatching = [&](Watch watch, const char* success) {
        const std::string name(nameOf(watch));
        checks.push_back(
            confines ? probe.check({name, Status::Ok, success}, watch, WallKind::Skeleton, Status::Warning)
                     : Check{name, Status::Warning, "not tried, as Bubblewrap does not work"});
    };
    tryWatching(Watch::Skeleton, "FUSE mounted, and a refused read was reported");
    tryWatching(Watch::Trace, "strace ran inside the sandbox, and a refused read was reported");
    if (kernelGuardsSockets())
        checks.push_back(
            {"sockets", Status::Ok, "Landlock can refuse every socket that was bound outside a run"});
    else
        checks.push_back({"sockets", Status::Warning,
                          "only the host sockets that are listening when a run starts can be refused",
                          "use a kernel with Landlock ABI 9"});
    return checks;
}

std::vector<Check> checkLandlock(const Probe& probe) {
    std::vector<Check> checks{probe.check({"landlock", Status::Warning,
                                           "a confined shell read the workspace and was refused its home. "
                                           "This wall is weaker than namespaces:\n  - " +
                                               joinText(abilitiesOf(WallChoice::Landlock).losses, "\n  - ")},
                                          Watch::Off, WallKind::Landlock, Status::Failed)};
    if (checks.back().status != Status::Failed)
        checks.push_back(probe.check({"trace", Status::Ok, "strace ran, and a refused read was reported"},
                                     Watch::Trace, WallKind::Landlock, Status::Warning));
    return checks;
}

// Tried for real too, so that the offer is true.
std::optional<Check> offerLandlock(const Probe& probe) {
    const Check offer =
        probe.check({"landlock", Status::Warning, "it works here, but has not been chosen", landlockOffer()},
                    Watch::Off, WallKind::Landlock, Status::Failed);
    return offer.status == Status::Failed ? std::nullopt : std::optional(offer);
}

Check checkMachineRestriction(const Policy& policy, const std::string& file) {
    const std::string binds = file + " binds every run on this machine";
    if (policy.judge("/bin/sh", Access::Read).admitted() || policy.inputs().presets.empty())
        return {"restrict file", Status::Ok, binds};
    return {
        "restrict file", Status::Warning, binds + ", and a run cannot even start /bin/sh",
        R"(if the file has "read_roots" or "presets", its administrator must list "system_runtime" under "presets")"};
}

std::vector<Check> checkOperatorsPolicy(const Policy& policy) {
    const MountPlan plan = wallFor(policy).plan(policy);
    std::vector<Check> checks{
        {"policy", Status::Ok,
         counted(policy.rules().size(), "rule") + "; " +
             (policy.workspace() ? "the workspace is " + *policy.workspace() : policy.workspaceRefusal())}};
    if (const Restriction* restriction = machineRestrictionOf(policy.inputs()))
        checks.push_back(checkMachineRestriction(policy, restriction->layer.source));
    if (const std::vector<std::string> notices = standingNotices(policy, plan); !notices.empty())
        checks.push_back({"built-in denials", Status::Ok, joinText(notices, "\n")});
    return checks;
}

} // namespace

std::string_view nameOf(Check::Status status) {
    switch (status) {
    case Check::Status::Ok:
        return "ok";
    case Check::Status::Warning:
        return "warning";
    case Check::Status::Failed:
        return "failed";
    }
    return {};
}

std::vector<Check> diagnose(const Machine& machine, const PolicyOptions& options) {
    try {
        PolicyInputs bare{.machine = machine};
        bindToMachine(bare);
    } catch (const Error& error) {
        return {{"restrict file", Status::Failed, error.what(),
                 "ask this machine's administrator to mend or remove it"}};
    }
    PolicyPtr policy;
    std::vector<Check> ofPolicy;
    try {
        policy = loadPolicy(machine, options);
        ofPolicy = checkOperatorsPolicy(*policy);
    } catch (const Error& error) {
        ofPolicy = {{"policy", Status::Failed, error.what(), "mend the file or option that is named"}};
    }
    // Even a broken policy has a workspace, whose runs could have planted a program on PATH.
    if (!policy)
        policy = std::make_shared<const Policy>(
            PolicyInputs{.machine = machine,
                         .workspace = realPath(machine.currentDirectory()),
                         .presets = builtInPresets(),
                         .wall = options.wall.value_or(WallChoice::Namespaces)});
    const WallChoice wall = policy->inputs().wall;
    const Probe probe(machine, policy, wall);
    std::vector<Check> checks = wall == WallChoice::Landlock ? checkLandlock(probe) : checkFacilities(probe);
    if (wall == WallChoice::Namespaces && checks.front().status == Status::Failed)
        if (std::optional<Check> offer = offerLandlock(Probe(machine, policy, WallChoice::Landlock))) {
            offer->offersLandlock = true;
            checks.insert(checks.begin() + 1, *offer);
        }
    checks.insert(checks.end(), ofPolicy.begin(), ofPolicy.end());
    return checks;
}

} // namespace grantscope
