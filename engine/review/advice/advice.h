#pragma once

#include "engine/review/advice/suspects.h"
#include "engine/sandbox/plan/run_plan.h"
#include "engine/sandbox/protocol/run_result.h"

// The one place that turns a run into advice, for the command line, `learn` and the window.
namespace grantscope {

/// What to change before running the command again. Each flag has been tried on the policy, and none lets a
/// run change what the operator's shell executes.
struct Retry {
    std::vector<std::string> directories; ///< to create first
    std::vector<std::string> arguments;   ///< more flags for `run`, each followed by its value
};

struct Advice {
    /// The likeliest cause first, then the retry, then what else about the run may explain it. After a run
    /// that did not fail, only what certainly went wrong in it.
    std::vector<std::string> lines;
    Retry retry;
    std::vector<Suspect> suspects; ///< every refused row
    bool hasCause = false;         ///< something better than an incidental refusal explains the failure
};

/// `output` is the end of the command's, without secrets. The result's hints and remarks are among the lines.
Advice adviseOnRun(const PreparedRun& run, const RunResult& result, const AccessTally& tally,
                   std::string_view output);

} // namespace grantscope
