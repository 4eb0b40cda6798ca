#pragma once

#include "engine/review/lint.h"

namespace grantscope {

/// Entries of allow_hosts that do nothing, or open more than one site.
std::vector<Finding> lintHosts(const PolicyView& policy);

} // namespace grantscope
