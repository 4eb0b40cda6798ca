#pragma once

#include "engine/actions/do_run.h"

// What `run` prints of its own.
namespace grantscope::cli {

/// On standard output: nothing runs, so it is ours.
void printDryRun(const PreparedRun& run, bool json);

/// On standard error: how the run ended, the likely cause and what would mend it, and what was refused. At a
/// terminal, also what it changed.
void printRunSummary(const FinishedRun& finished, const AccessTally& tally, bool json);

} // namespace grantscope::cli
