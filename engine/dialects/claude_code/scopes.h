#pragma once

#include "engine/dialects/reading/setting.h"

namespace grantscope {

/// One of Claude Code's settings files that counts.
struct ClaudeScope {
    std::string name; ///< `user`, `project`, `local` or `managed`
    Setting root;
    std::string pathBase;   ///< where a relative path of `sandbox` lies
    std::string ruleAnchor; ///< what `/x` in a permission rule lies under

    bool isProjects() const { return name == "project" || name == "local"; }
};

struct ClaudeSettings {
    std::vector<ClaudeScope> scopes; ///< weakest first

    /// A single value, from the strongest scope that sets it. Null if none does.
    const Setting* value(std::string_view dottedPath, bool projectsCount = true) const;
    bool isTrue(std::string_view dottedPath, bool projectsCount = true) const;
    /// Whether the managed settings turn this on.
    bool isManagedTrue(std::string_view dottedPath) const;
};

std::string claudeHome(const Machine& machine);

/// Skips a broken file and reports it, as Claude Code does, unless the options name that file.
ClaudeSettings readClaudeScopes(Reading& reading);

} // namespace grantscope
