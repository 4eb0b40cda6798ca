#pragma once

#include "engine/policy/policy.h"
#include "engine/review/findings.h"

namespace grantscope {

/// The mistakes in our own policy, gravest first. `specifications` are those named besides the ones that the
/// policy keeps.
Findings lintRules(const Policy& policy, const std::vector<std::string>& specifications);

} // namespace grantscope
