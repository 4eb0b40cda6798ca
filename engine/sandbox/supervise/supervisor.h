#pragma once

#include "engine/base/poll_set.h"
#include "engine/sandbox/plan/layer_store.h"
#include "engine/sandbox/supervise/run.h"

namespace grantscope {

/// The programs that make a sandbox, each checked against being changed by a run.
struct SandboxPrograms {
    std::string launcher;
    std::string init;
    std::string bubblewrap;            ///< empty under a wall that does without it
    std::optional<std::string> strace; ///< given, the trace is the only source of events
};

/// One start of one command.
struct Attempt {
    const PreparedRun& run;
    const std::vector<std::string>& argv;
    const SandboxPrograms& programs;
    Deadline deadline;
    const LayerStoreUse& store;
};

struct AttemptResult {
    RunResult result;
    bool started = false;     ///< if not, nothing of the command has run
    bool interrupted = false; ///< it was asked to end
    PolicyPtr widened;        ///< with what the operator admitted meanwhile, if anything
};

/// Starts the launcher and attends to it until every process has ended.
AttemptResult supervise(const Attempt& attempt, const RunObserver& observer, const RunControl& control);

} // namespace grantscope
