#pragma once

#include "engine/base/host.h"
#include "engine/policy/rule.h"

namespace grantscope {

/// The Git repository that holds a workspace. Every path is real.
struct Repository {
    std::string root;
    std::string gitDirectory;
    std::string commonDirectory; ///< differs from gitDirectory in a linked worktree
};

/// Never one at home or above. A `.git` file counts only if its target points back.
std::optional<Repository> findRepository(const Host& host, const std::string& workspace);

/// Admits the repository, and protects what would make Git run a program on the host later.
std::vector<Rule> repositoryRules(const Host& host, const std::string& workspace);

} // namespace grantscope
