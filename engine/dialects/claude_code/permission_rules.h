#pragma once

#include "engine/dialects/claude_code/scopes.h"
#include "engine/dialects/reading/glob.h"

namespace grantscope {

/// A `Read(…)` or `Edit(…)` of `permissions`.
struct PermissionRule {
    enum class Effect { Deny, Ask, Allow };

    /// A `Write` rule counts only when it has no path.
    enum class Tool { Read, Edit, Write };

    Effect effect = Effect::Deny;
    Tool tool = Tool::Read;
    std::size_t scope = 0;    ///< its place among the scopes
    std::string anchor;       ///< the directory that it lies under
    std::string relative;     ///< as written, less what chose the anchor; empty for all of it
    bool isBare = false;      ///< it names a tool and no path
    bool isRelative = false;  ///< it begins with neither `/` nor `~`
    bool isDirectory = false; ///< it ends in `/` or `/**`
    bool floats = false;      ///< it matches at any depth below the anchor
    bool negated = false;     ///< it takes back an earlier relative rule of the same list
    bool bindsTools = true;   ///< if not, it only joins the shell's path lists
    RuleId rule = 0;

    /// Matches the paths that the rule covers with all that lies in them.
    Glob glob() const;
};

/// The rules about paths. Reports those that do nothing, or less than they seem to.
std::vector<PermissionRule> readPermissionRules(Reading& reading, const ClaudeSettings& settings);

} // namespace grantscope
