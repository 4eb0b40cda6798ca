#pragma once

#include "engine/dialects/claude_code/scopes.h"
#include "engine/dialects/reading/glob.h"

namespace grantscope {

/// A `Read(…)` or `Edit(…)` of `permissions`.
struct PermissionRule {
    enum class Effect { Deny, Ask, Allow };

    Effect effect = Effect::Deny;
    bool edits = false;
    std::string anchor;   ///< the directory that it lies under
    std::string relative; ///< as written, less what chose the anchor; empty for all of it
    bool floats = false;  ///< it matches at any depth below the anchor
    RuleId rule = 0;

    /// Matches the paths that the rule covers with all that lies in them.
    Glob glob() const;
};

/// The rules that file tools consult. Reports those that do nothing, or less than they seem to.
std::vector<PermissionRule> readPermissionRules(Reading& reading, const ClaudeSettings& settings);

} // namespace grantscope
