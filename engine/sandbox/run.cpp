#include "engine/sandbox/run.h"

#include "engine/base/error.h"
#include "engine/base/process.h"
#include "engine/base/text.h"
#include "engine/sandbox/facilities.h"
#include "engine/sandbox/run_cache.h"
#include "engine/sandbox/supervisor.h"

#include <array>
#include <csignal>
#include <cstring>
#include <fcntl.h>
#include <fmt/format.h>

namespace grantscope {
namespace {

class ConfinedRun {
public:
    ConfinedRun(const Policy& policy, const RunRequest& request, const RunObserver& observer,
                const RunControl& control)
        : policy_(policy), request_(request), observer_(observer), control_(control),
          plan_(planRun(policy, request)), bubblewrap_(findBubblewrap(policy)),
          withSkeleton_(request.useSkeleton) {
        if (request.timeLimit)
            deadline_ = std::chrono::steady_clock::now() + *request.timeLimit;
        if (request.watch == Watch::Trace || (request.watch == Watch::Skeleton && !withSkeleton_))
            strace_ = findStrace(policy);
        if (request.watch == Watch::Trace && !strace_)
            throw Error("a traced run needs strace: " + std::string(straceRemedy));
    }

    RunResult run() {
        announcePlan();
        if (!withSkeleton_)
            announceFallback("it was not asked for");
        prepareCacheDirectory(policy_, plan_.cacheDirectory);
        AttemptResult last{.result = {.end = RunResult::End::Exited}};
        for (const std::vector<std::string>& argv : request_.commands) {
            if (last.interrupted)
                return {.end = RunResult::End::Stopped, .usedFallback = !withSkeleton_};
            last = runCommand(argv);
            if (!last.result.succeeded())
                break;
        }
        announceWhatAppeared();
        return last.result;
    }

private:
    void say(const std::string& notice) const {
        if (observer_.onNotice)
            observer_.onNotice(notice);
    }

    // The built-in denials that every run of root's would repeat share one line.
    void announcePlan() const {
        std::vector<std::string> masked;
        std::vector<std::string> absent;
        for (const PlanNotice& notice : plan_.mounts.notices) {
            if (!notice.routine)
                say(notice.message);
            else if (notice.kind == PlanNotice::Kind::Masked)
                masked.push_back(policy_.host().abbreviate(notice.path));
            else if (notice.kind == PlanNotice::Kind::Unenforced && ::geteuid() == 0 &&
                     policy_.judge(notice.path, Access::Read).reason == Reason::Credential)
                absent.push_back(notice.path);
        }
        std::vector<std::string> parts;
        if (!masked.empty())
            parts.push_back("only masked: " + joinText(masked, ", "));
        if (!absent.empty())
            parts.push_back("absent, so not enforceable: " + joinText(absent, ", "));
        if (!parts.empty())
            say("built-in denials " + joinText(parts, "; "));
    }

    void announceWhatAppeared() const {
        for (const PlanNotice& notice : plan_.mounts.notices)
            if (notice.kind == PlanNotice::Kind::Unenforced && fileKind(notice.path) != FileKind::Absent &&
                policy_.judgeReal(notice.path, Access::Write).reason == Reason::Protected)
                say(policy_.host().abbreviate(notice.path) +
                    " is protected but appeared during the run; inspect it before you use the repository");
    }

    void announceFallback(const std::string& cause) const {
        const std::string_view watching = request_.watch == Watch::Off ? ""
                                          : strace_                    ? ", and strace supplies the refusals"
                                                    : ", and without strace the run is unwatched";
        say(fmt::format(
            "no FUSE skeleton ({}), so this run uses the plain Bubblewrap fallback: unlisted paths and "
            "links are absent{}",
            cause, watching));
        for (const Mount& mount : plan_.mounts.mounts)
            if (mount.file == FileKind::Link && policy_.writeRuleOver(mount.path) != nullptr)
                say(fmt::format(
                    "the fallback cannot keep the run from replacing the link {}, through which a "
                    "denial resolves",
                    policy_.host().abbreviate(mount.path)));
    }

    AttemptResult attempt(const std::vector<std::string>& argv) const {
        return supervise({policy_, plan_, argv, bubblewrap_, strace_, withSkeleton_,
                          request_.watch != Watch::Off, request_.streams, request_.failOnOutput, deadline_},
                         observer_, control_);
    }

    AttemptResult runCommand(const std::vector<std::string>& argv) {
        if (argv.empty() || argv.front().empty())
            throw Error("there is no command to run");
        AttemptResult outcome = attempt(argv);
        if (outcome.skeletonMissing && !outcome.interrupted) {
            withSkeleton_ = false;
            if (request_.watch == Watch::Skeleton)
                strace_ = findStrace(policy_);
            announceFallback(outcome.result.message);
            outcome = attempt(argv);
        }
        const bool straceFailed =
            !outcome.started && outcome.result.message.find("strace") != std::string::npos;
        if (straceFailed && strace_ && request_.watch == Watch::Skeleton && !outcome.interrupted) {
            say("strace cannot start, so the run is unwatched: " + outcome.result.message);
            strace_.reset();
            outcome = attempt(argv);
        }
        return outcome;
    }

    const Policy& policy_;
    const RunRequest& request_;
    const RunObserver& observer_;
    const RunControl& control_;
    RunPlan plan_;
    std::string bubblewrap_;
    bool withSkeleton_;
    std::optional<std::string> strace_;
    std::optional<std::chrono::steady_clock::time_point> deadline_;
};

} // namespace

std::string_view nameOf(Watch watch) {
    constexpr std::array names{"skeleton", "trace", "off"};
    return names.at(static_cast<std::size_t>(watch));
}

std::optional<Watch> watchNamed(std::string_view name) {
    for (const Watch watch : {Watch::Skeleton, Watch::Trace, Watch::Off})
        if (nameOf(watch) == name)
            return watch;
    return std::nullopt;
}

std::string_view nameOf(RunResult::End end) {
    constexpr std::array names{"exit", "signal", "time-out", "stopped", "set-up failure"};
    return names.at(static_cast<std::size_t>(end));
}

int RunResult::exitStatus() const {
    const std::array statuses{code, 128 + code, 124, 128 + SIGTERM, 125};
    return statuses.at(static_cast<std::size_t>(end));
}

std::string RunResult::summary() const {
    if (end == End::Exited)
        return fmt::format("Exited with status {}", code);
    if (end == End::Signalled) {
        const char* name = ::sigabbrev_np(code);
        return name != nullptr ? fmt::format("Ended by SIG{}", name)
                               : fmt::format("Ended by signal {}", code);
    }
    return end == End::TimedOut ? "Timed out" : end == End::Stopped ? "Stopped" : "The sandbox failed";
}

RunControl::RunControl() : pipe_(makePipe()) {
    ::fcntl(pipe_.writer.get(), F_SETFL, O_NONBLOCK);
}

void RunControl::forward(int signal) const {
    const int interruptedErrno = errno;
    const char byte = static_cast<char>(signal);
    writeAll(pipe_.writer.get(), {&byte, 1});
    errno = interruptedErrno;
}

void RunControl::stop() const {
    forward(0);
}

RunResult runConfined(const Policy& policy, const RunRequest& request, const RunObserver& observer,
                      const RunControl& control) {
    RunResult result;
    try {
        result = ConfinedRun(policy, request, observer, control).run();
    } catch (const std::exception& error) {
        result.message = error.what();
    }
    if (const std::string remedy = remedyFor(result.message);
        result.end == RunResult::End::SetupFailed && !remedy.empty())
        result.message += "\nRemedy: " + remedy;
    return result;
}

} // namespace grantscope
