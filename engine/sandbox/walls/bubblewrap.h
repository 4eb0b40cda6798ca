#pragma once

#include "engine/sandbox/plan/mount_plan.h"

namespace grantscope {

/// Bubblewrap's arguments for the plan where there is no skeleton: unlisted paths are then absent.
std::vector<std::string> bubblewrapMountArguments(const MountPlan& plan);

/// Bubblewrap's arguments that isolate a run, whichever way it is mounted.
std::vector<std::string> bubblewrapIsolationArguments();

} // namespace grantscope
