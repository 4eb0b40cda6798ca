#pragma once

#include "engine/policy/policy.h"

// A mount can only protect what exists. These two deal with the protected files that do not.
namespace grantscope {

/// Before the mounts are planned: makes those that do no harm when empty, such as `.git/hooks`.
void makePlaceholders(const Policy& policy);

/// After the run: a line for each that it has made, and that is not among the files that are held back.
std::vector<std::string> plantedFileWarnings(const Policy& policy);

} // namespace grantscope
