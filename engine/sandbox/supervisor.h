#pragma once

#include "engine/sandbox/run.h"

namespace grantscope {

/// One start of one command.
struct Attempt {
    const Policy& policy;
    const RunPlan& plan;
    const std::vector<std::string>& argv;
    std::string bubblewrap;
    std::optional<std::string> strace; ///< given, the trace is the only source of events
    bool withSkeleton = true;
    bool watched = true;
    Streams streams = Streams::Pipes;
    bool failOnOutput = false;
    std::optional<std::chrono::steady_clock::time_point> deadline;
};

struct AttemptResult {
    RunResult result;
    bool started = false;         ///< if not, nothing of the command has run
    bool skeletonMissing = false; ///< the cause is in the result's message
    bool interrupted = false;     ///< a signal was forwarded
};

/// Starts the launcher and attends to it until every process has ended.
AttemptResult supervise(const Attempt& attempt, const RunObserver& observer, const RunControl& control);

} // namespace grantscope
