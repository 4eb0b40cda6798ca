#pragma once

#include "engine/sandbox/plan/run_plan.h"

namespace grantscope {

/// Fills in `plan.layers`, with a cover for each refused path and each Text graft beneath a layer. Call it
/// last, when the plan has all its mounts and grafts.
void planLayers(const Policy& policy, const RunRequest& request, RunPlan& plan);

} // namespace grantscope
