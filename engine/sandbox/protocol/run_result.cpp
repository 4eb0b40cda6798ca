#include "engine/sandbox/protocol/run_result.h"

#include <array>
#include <csignal>
#include <cstring>
#include <fmt/format.h>

namespace grantscope {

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

RunAdvice adviseOn(const RunResult& result, Watch watch) {
    RunAdvice advice;
    if (!result.message.empty())
        advice.causes.push_back(result.message);
    if (result.commandFailed() || result.end == RunResult::End::SetupFailed)
        advice.causes.insert(advice.causes.end(), result.hints.begin(), result.hints.end());
    // Without the skeleton, a run is traced wherever strace works.
    const bool traced =
        watch == Watch::Trace || ((result.usedFallback || result.underLandlock) && watch != Watch::Off);
    const bool interrupted =
        result.end == RunResult::End::Signalled &&
        (result.code == SIGINT || result.code == SIGPIPE || result.code == SIGHUP || result.code == SIGTERM);
    if (result.commandFailed() && result.message.empty() && !traced && !interrupted)
        advice.blindSpot = watch == Watch::Off
                               ? "the run was not watched"
                               : "writes to read-only places and direct connections show only in a trace";
    return advice;
}

} // namespace grantscope
