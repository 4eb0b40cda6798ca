#pragma once

#include "engine/sandbox/plan/run_request.h"
#include "engine/sandbox/protocol/failure.h"

namespace grantscope {

struct RunResult {
    enum class End { Exited, Signalled, TimedOut, Stopped, SetupFailed };

    End end = End::SetupFailed;
    int code = 0;        ///< the exit code or the signal
    std::string message; ///< why the set-up failed or the command could not start
    bool usedFallback = false;
    std::vector<std::string> hints;   ///< what about the sandbox may explain a failure, if there is one
    Failure failure = Failure::Other; ///< of the set-up
    bool wallSeesRefusals = true;     ///< if not, a watched run was traced
    bool interruptedByKey = false;    ///< Ctrl+C went to the run's terminal, and not to our own process group
    std::vector<std::string> remarks; ///< what the sandbox certainly kept from working, whatever the status

    bool succeeded() const { return end == End::Exited && code == 0; }

    /// The command ran, and ended badly by itself.
    bool commandFailed() const { return end == End::Signalled || (end == End::Exited && code != 0); }

    /// The exit status of `grantscope run`.
    int exitStatus() const;

    /// Such as `Exited with status 1`.
    std::string summary() const;
};

std::string_view nameOf(RunResult::End end);

/// What the command line and the window tell the operator after a run, beside its refusals.
struct RunAdvice {
    std::vector<std::string> causes; ///< the result's message, and the hints that apply
    std::string
        blindSpot; ///< what only a trace would show; empty if there is a cause, or a trace would not help
};

RunAdvice adviseOn(const RunResult& result, Watch watch);

} // namespace grantscope
