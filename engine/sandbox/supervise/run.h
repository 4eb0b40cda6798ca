#pragma once

#include "engine/sandbox/events/run_observer.h"
#include "engine/sandbox/plan/run_plan.h"
#include "engine/sandbox/protocol/run_result.h"
#include "engine/sandbox/terminal/run_control.h"

namespace grantscope {

/// The one way to a run. It looks at the disk afresh, and starts and changes nothing. Throws if there is no
/// workspace, the platform is not Linux, a variable is malformed or the policy needs too many mounts.
PreparedRun prepareRun(PolicyInputs inputs, RunRequest request);

/// Blocks until every process of the run has ended. It never runs anything unconfined, and throws nothing:
/// a failure of our own is End::SetupFailed.
RunResult runConfined(const PreparedRun& run, const RunObserver& observer, const RunControl& control);

/// Prepares and runs. A failure to prepare is End::SetupFailed too.
RunResult runConfined(const Policy& policy, const RunRequest& request, const RunObserver& observer,
                      const RunControl& control);

} // namespace grantscope
