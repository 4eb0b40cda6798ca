#pragma once

#include "engine/policy/policy.h"
#include "engine/sandbox/walls/mount_plan.h"

namespace grantscope {

constexpr const char* cacheInRunsTemp = "/tmp/.grantscope-cache";

/// Whether a run can read all that lies at and beneath this real path of the host's.
bool isWhollyReadable(const Policy& policy, const std::string& path);

/// Where a run's caches go: `.grantscope-cache` in the workspace, or the run's /tmp where that is not
/// writable.
std::string chooseCacheDirectory(const Policy& policy, std::vector<PlanNotice>& notices);

/// Makes a cache directory in the workspace, with a `.gitignore` for everything, through no link of a run's.
void prepareCacheDirectory(const Policy& policy, const std::string& directory);

} // namespace grantscope
