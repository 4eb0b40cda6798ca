#pragma once

#include "engine/policy/rules/rule_list.h"

namespace grantscope {

/// The credential denylist and Grantscope's own homes, with all that the links inside them lead to.
void addBuiltInDenials(const Machine& machine, RuleList& list);

} // namespace grantscope
