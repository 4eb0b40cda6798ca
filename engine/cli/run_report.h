#pragma once

#include "engine/sandbox/events/access_tally.h"
#include "engine/sandbox/supervise/run.h"

// What `run` prints of its own.
namespace grantscope::cli {

/// On standard output: nothing runs, so it is ours.
void printDryRun(const PreparedRun& run, bool json);

/// On standard error: how the run ended, what was refused and what would admit it.
void printRunSummary(const PreparedRun& run, const RunResult& result, const AccessTally& tally,
                     const std::vector<std::string>& outputAdvice, bool json);

} // namespace grantscope::cli
