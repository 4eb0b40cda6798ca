#pragma once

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
};

struct PreparedRun {
    PolicyPtr policy; ///< with what the request adds, such as a read-only workspace
    RunRequest request;
    RunPlan plan;
};

} // namespace grantscope
