#pragma once

#include "engine/policy/inputs.h"
#include "engine/policy/rules/rule_list.h"

namespace grantscope {

/// Denies each file that holds a secret and that a preset or the workspace admits, and gives the rule the
/// copy that a run gets in its place. A file that a grant names, or that Git tracks, is left as it is. Call
/// it once every root is in the list.
void hideSecrets(const PolicyInputs& inputs, RuleList& list);

} // namespace grantscope
