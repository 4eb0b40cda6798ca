#pragma once

#include "engine/review/policy_diff.h"
#include "model/compare/compared.h"

namespace grantscope {

/// Groups of paths, hosts, other terms and tools. What gains access stands out.
Compared comparedPolicies(const Machine& machine, const PolicyDiff& diff);

} // namespace grantscope
