#include "engine/sandbox/protocol/run_result.h"

#include <csignal>
#include <cstring>
#include <fmt/format.h>

namespace grantscope {

std::string_view nameOf(RunResult::End end) {
    switch (end) {
    case RunResult::End::Exited:
        return "exit";
    case RunResult::End::Signalled:
        return "signal";
    case RunResult::End::TimedOut:
        return "time-out";
    case RunResult::End::Stopped:
        return "stopped";
    case RunResult::End::SetupFailed:
        break;
    }
    return "set-up failure";
}

int RunResult::exitStatus() const {
    switch (end) {
    case End::Exited:
        return code;
    case End::Signalled:
        return 128 + code;
    case End::TimedOut:
        return 124;
    case End::Stopped:
        return 128 + SIGTERM;
    case End::SetupFailed:
        break;
    }
    return 125;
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

RunAdvice adviseOn(const RunResult& result, Watch watch) {
    RunAdvice advice;
    if (!result.message.empty())
        advice.causes.push_back(result.message);
    advice.causes.insert(advice.causes.end(), result.remarks.begin(), result.remarks.end());
    if (result.commandFailed() || result.end == RunResult::End::SetupFailed)
        advice.causes.insert(advice.causes.end(), result.hints.begin(), result.hints.end());
    // Without the skeleton, a run is traced wherever strace works.
    const bool traced = watch == Watch::Trace || (!result.wallSeesRefusals && watch != Watch::Off);
    const bool interrupted =
        result.end == RunResult::End::Signalled &&
        (result.code == SIGINT || result.code == SIGPIPE || result.code == SIGHUP || result.code == SIGTERM);
    if (result.commandFailed() && advice.causes.empty() && !traced && !interrupted)
        advice.blindSpot = watch == Watch::Off ? "the run was not watched"
                                               : "some refused writes and connections show only in a trace";
    return advice;
}

} // namespace grantscope
