#pragma once

#include "engine/sandbox/plan/mount_plan.h"

namespace grantscope {

/// Bubblewrap's arguments for the plan where there is no skeleton: unlisted paths are then absent.
std::vector<std::string> bubblewrapMountArguments(const MountPlan& plan);

/// Bubblewrap's arguments that isolate a run, whichever way it is mounted.
std::vector<std::string> bubblewrapIsolationArguments();

/// The arguments that add the granted devices. They follow those of the isolation.
std::vector<std::string> bubblewrapDeviceArguments(const MountPlan& plan);

/// A run's XDG_RUNTIME_DIR. It lies in /dev/shm, which every run has, even one without a /tmp.
constexpr const char* runsRuntimeDirectory = "/dev/shm/runtime";

} // namespace grantscope
