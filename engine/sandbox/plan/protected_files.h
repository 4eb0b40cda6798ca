#pragma once

#include "engine/policy/policy.h"

// A mount can only protect what exists. These two deal with the protected files that do not.
namespace grantscope {

/// Before the mounts are planned: makes those that do no harm when empty, such as `.git/hooks`.
void makePlaceholders(const Policy& policy);

/// After the run: renames the others, if it has made them, so that Git ignores them. Gives a line for each.
std::vector<std::string> setAsidePlantedFiles(const Policy& policy);

} // namespace grantscope
