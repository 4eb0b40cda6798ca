#pragma once

#include "engine/sandbox/plan/run_plan.h"

// The cache in which a workspace's runs write, in place of the host's.
namespace grantscope {

constexpr const char* cacheInRunsTemp = "/tmp/.grantscope-cache";

/// Chooses the plan's cache directory, points tools at it, and lays it over the host's caches that are
/// admitted. It is `.grantscope-cache` in the workspace, or in the run's /tmp where that is not writable.
void planCaches(const Policy& policy, const RunRequest& request, RunPlan& plan);

/// For a failed run that had to do without these caches of the host's.
std::string coldCacheHint(const Machine& machine, const std::vector<std::string>& sources);

/// Makes a cache directory in the workspace, with a `.gitignore` for everything, through no link of a run's.
void prepareCacheDirectory(const Policy& policy, const std::string& directory);

} // namespace grantscope
