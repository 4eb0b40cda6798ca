#pragma once

#include "engine/policy/inputs.h"
#include "engine/policy/rules/rule.h"

namespace grantscope {

struct CollectedRules {
    std::vector<Rule> rules;
    std::vector<Rule> shelved; ///< the roots that a restrict file or a denial has put out of force
    std::vector<std::string> warnings;
    std::vector<std::string> obstacles;
    std::string workspaceRefusal; ///< empty if the workspace is in force
};

/// Turns the inputs into rules and resolves each on this machine.
CollectedRules collectRules(const PolicyInputs& inputs);

} // namespace grantscope
