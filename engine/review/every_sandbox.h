#pragma once

#include "engine/review/audit.h"

namespace grantscope {

/// Our policy, the sandboxes that are set up here and the wrappers that were measured, against one inventory.
/// `opened` is one more, such as a settings file that the operator has opened, and may be null. Slow; with no
/// other sandbox, it searches only what our policy opens.
Audit auditEverySandbox(const PolicyPtr& own, const std::vector<std::string>& specifications,
                        const ForeignPolicyPtr& opened, const WalkProgress& progress);

} // namespace grantscope
