#pragma once

#include "engine/sandbox/plan/layer_plan.h"
#include "engine/sandbox/plan/mount_plan.h"
#include "engine/sandbox/plan/run_request.h"

namespace grantscope {

/// What a run would do.
struct RunPlan {
    MountPlan mounts;
    std::vector<Graft> grafts;
    Environment environment;
    std::string directory;
    std::string cacheDirectory; ///< empty where caches are not relocated
    LayerPlan layers;
    std::vector<std::string> failureHints; ///< what about the plan may explain a failure
};

struct PreparedRun {
    PolicyPtr policy; ///< with what the request adds, such as a read-only workspace
    RunRequest request;
    RunPlan plan;
};

} // namespace grantscope
