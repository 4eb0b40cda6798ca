#include "engine/sandbox/supervise/run.h"

#include "engine/policy/files/hidden_before.h"
#include "engine/sandbox/plan/notices.h"
#include "engine/sandbox/plan/protected_files.h"
#include "engine/sandbox/plan/run_cache.h"
#include "engine/sandbox/supervise/diagnosis.h"
#include "engine/sandbox/supervise/facilities.h"
#include "engine/sandbox/supervise/supervisor.h"
#include "engine/sandbox/walls/wall.h"

#include <fmt/format.h>
#include <set>

namespace grantscope {
namespace {

RunResult resultOfFailure(const std::exception& error) {
    const auto* known = dynamic_cast<const SetupError*>(&error);
    return {.message = error.what(), .failure = known != nullptr ? known->failure() : Failure::Other};
}

// Gives whether the plan, which can only protect what exists, must be made again.
bool makePlaceholdersFor(const Policy& policy) {
    makePlaceholders(policy);
    return std::ranges::any_of(policy.rules(), [](const Rule& rule) {
        return rule.placeholder != Placeholder::None && rule.state == RuleState::Missing &&
               fileKind(rule.real) != FileKind::Absent;
    });
}

/// Runs the commands in turn, and steps down to a simpler wall or watch where this machine demands it.
class ConfinedRun {
public:
    ConfinedRun(const PreparedRun& run, const RunObserver& observer, const RunControl& control)
        : run_(&run), observer_(observer), control_(control), programs_(findSandboxPrograms(run)) {
        if (run.request.timeLimit)
            deadline_ = std::chrono::steady_clock::now() + *run.request.timeLimit;
    }

    RunResult run() {
        if (makePlaceholdersFor(*run_->policy))
            replan(run_->request.wall, run_->policy->inputs());
        rememberHiddenSecrets(*run_->policy);
        sayOnce(noticesBeforeRun(*run_->policy, run_->plan.mounts));
        const std::unique_ptr<WallProps> props = wall().setUp(*run_);
        announceWall({});
        prepareCacheDirectory(*run_->policy, run_->plan.cacheDirectory);
        store_.emplace(run_->plan.layers, run_->policy->inputs().workspace);
        AttemptResult last{.result = {.end = RunResult::End::Exited}};
        const std::vector<std::vector<std::string>> commands = run_->request.commands;
        for (const std::vector<std::string>& argv : commands) {
            if (last.widened)
                replan(run_->request.wall, last.widened->inputs());
            last = last.interrupted ? AttemptResult{.result = {.end = RunResult::End::Stopped}}
                                    : runAndCleanUp(argv);
            if (!last.result.succeeded())
                break;
        }
        std::ranges::copy(run_->request.failureHints, std::back_inserter(last.result.hints));
        std::ranges::copy(run_->plan.failureHints, std::back_inserter(last.result.hints));
        last.result.usedFallback = wall().isFallback();
        last.result.wallSeesRefusals = wall().seesRefusals();
        return last.result;
    }

private:
    const Wall& wall() const { return wallOf(run_->request.wall); }

    void sayOnce(const std::vector<std::string>& notices) {
        for (const std::string& notice : notices)
            if (said_.insert(notice).second && observer_.onNotice)
                observer_.onNotice(notice);
    }

    void announceWall(std::string_view cause) {
        sayOnce(wall().notices(*run_, programs_.strace.has_value(), cause));
    }

    void replan(WallKind kind, PolicyInputs inputs) {
        RunRequest request = run_->request;
        request.wall = kind;
        replanned_ = prepareRun(std::move(inputs), std::move(request));
        run_ = &*replanned_;
        programs_ = findSandboxPrograms(*run_);
    }

    void fallBack(WallKind kind, const RunResult& failed) {
        if (observer_.onFallback)
            observer_.onFallback(SetupError(failed.failure, failed.message));
        replan(kind, run_->policy->inputs());
        announceWall(failed.message);
        sayOnce(noticesBeforeRun(*run_->policy, run_->plan.mounts));
    }

    void doWithoutLayers(const std::string& cause) {
        PolicyInputs inputs = run_->policy->inputs();
        inputs.presetWrites = PresetWrites::Refused;
        replan(run_->request.wall, std::move(inputs));
        sayOnce({cause +
                 ", so the presets' caches are read-only in this run; --grant-write opens the real ones"});
    }

    AttemptResult attempt(const std::vector<std::string>& argv) const {
        try {
            wall().probe();
        } catch (const SetupError& error) {
            return {resultOfFailure(error)};
        }
        return supervise({*run_, argv, programs_, deadline_, *store_}, observer_, control_);
    }

    // After each command, not just the last: the next one's policy would take a planted file for the
    // operator's.
    AttemptResult runAndCleanUp(const std::vector<std::string>& argv) {
        AttemptResult outcome;
        std::exception_ptr failure;
        try {
            outcome = runCommand(argv);
        } catch (...) {
            failure = std::current_exception();
        }
        sayOnce(plantedFileWarnings(*run_->policy));
        if (failure)
            std::rethrow_exception(failure);
        return outcome;
    }

    AttemptResult runCommand(const std::vector<std::string>& argv) {
        if (argv.empty() || argv.front().empty())
            throw Error("there is no command to run");
        for (;;) {
            AttemptResult outcome = attempt(argv);
            const RunResult& result = outcome.result;
            if (result.end != RunResult::End::SetupFailed || outcome.started || outcome.interrupted ||
                findShortage())
                return outcome;
            if (const std::optional<WallKind> simpler = wall().fallbackAfter(result.failure)) {
                fallBack(*simpler, result);
            } else if (result.failure == Failure::NoLayers &&
                       run_->policy->inputs().presetWrites != PresetWrites::Refused) {
                doWithoutLayers(result.message);
            } else if (result.failure == Failure::StraceFailed && run_->request.watch == Watch::Skeleton) {
                sayOnce({"strace cannot start, so the run is unwatched: " + result.message});
                programs_.strace.reset();
            } else {
                return outcome;
            }
        }
    }

    const PreparedRun* run_;
    std::optional<PreparedRun> replanned_;
    const RunObserver& observer_;
    const RunControl& control_;
    SandboxPrograms programs_;
    Deadline deadline_;
    std::optional<LayerStoreUse> store_;
    std::set<std::string> said_;
};

RunResult withRemedy(const std::function<RunResult()>& run) {
    RunResult result;
    try {
        result = run();
    } catch (const std::exception& error) {
        result = resultOfFailure(error);
    }
    if (result.end != RunResult::End::SetupFailed)
        return result;
    if (const std::optional<Failure> shortage = findShortage()) {
        result.failure = *shortage;
        result.message = fmt::format("too few {} are allowed for a sandbox to start",
                                     shortage == Failure::TooFewDescriptors ? "open files" : "processes");
    }
    result.hints.clear();
    if (const std::string_view remedy = remedyFor(result.failure); !remedy.empty())
        result.hints.push_back(fmt::format("Remedy: {}", remedy));
    return result;
}

} // namespace

RunResult runConfined(const PreparedRun& run, const RunObserver& observer, const RunControl& control) {
    return withRemedy([&] { return ConfinedRun(run, observer, control).run(); });
}

RunResult runConfined(const Policy& policy, const RunRequest& request, const RunObserver& observer,
                      const RunControl& control) {
    return withRemedy([&] {
        const PreparedRun run = prepareRun(policy.inputs(), request);
        return ConfinedRun(run, observer, control).run();
    });
}

} // namespace grantscope
