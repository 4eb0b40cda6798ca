#pragma once

#include "engine/policy/policy.h"
#include "engine/sandbox/plan/mount_plan.h"

// A plan's notices as lines for people: one for each kind, however many paths it concerns.
namespace grantscope {

/// Those that the operator can act on, which are said before a run.
std::vector<std::string> noticesBeforeRun(const Policy& policy, const MountPlan& plan);

/// Those about built-in denials, which hold for every run on this machine.
std::vector<std::string> standingNotices(const Policy& policy, const MountPlan& plan);

/// `~/a, ~/b, ~/c and 997 more`
std::string listedPaths(const Machine& machine, const std::vector<std::string>& paths, std::size_t shown = 3);

} // namespace grantscope
