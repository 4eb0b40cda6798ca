#pragma once

#include "engine/dialects/reading/setting.h"

namespace grantscope {

/// One of Claude Code's settings files that counts.
struct ClaudeScope {
    std::string name; ///< `user`, `project`, `local` or `managed`
    Setting root;
    /// Where a relative path of `sandbox` lies, and what `/x` in a permission rule lies under.
    std::string pathBase;
    bool rulesCount = true;  ///< its permission rules, outside the shell's path lists
    bool widensTools = true; ///< its allow rules and directories count for the file tools
    bool widensShell = true; ///< the same for the shell's path lists

    bool isProjects() const { return name == "project" || name == "local"; }
};

struct ClaudeSettings {
    std::vector<ClaudeScope> scopes; ///< weakest first

    /// A single value, from the strongest scope that sets it. Null if none does.
    const Setting* value(std::string_view dottedPath, bool projectsCount = true) const;
    bool isTrue(std::string_view dottedPath, bool projectsCount = true) const;
    /// For a limit that no scope can lift: the first that turns it on, or null.
    const Setting* firstTrue(std::string_view dottedPath) const;
    /// Whether the managed settings turn this on.
    bool isManagedTrue(std::string_view dottedPath) const;
};

std::string claudeHome(const Machine& machine);

/// Skips a broken file and reports it, as Claude Code does, unless the options name that file. What a
/// stronger scope voids is reported and taken out, so that the rest can be read as it stands.
ClaudeSettings readClaudeScopes(Reading& reading);

/// Applies the limits on what each scope may set. Only readClaudeScopes calls it.
void limitClaudeScopes(Reading& reading, ClaudeSettings& settings);

} // namespace grantscope
