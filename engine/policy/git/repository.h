#pragma once

#include "engine/base/machine.h"
#include "engine/policy/rules/rule.h"

namespace grantscope {

/// The Git repository that holds a workspace. Every path is real.
struct Repository {
    std::string root;
    std::string gitDirectory;
    std::string commonDirectory; ///< differs from gitDirectory in a linked worktree
};

/// Never one at home or above. A `.git` file counts only if its target points back or lies beside it.
std::optional<Repository> findRepository(const Machine& machine, const std::string& workspace);

/// Admits the repository for reading, and its Git directory for writing.
std::vector<Rule> repositoryRoots(const Machine& machine, const std::string& workspace);

/// The workspace and the directories above it in which a repository counts, innermost first.
std::vector<std::string> directoriesAround(const Machine& machine, const std::string& workspace);

/// The directories above the workspace, up to the outermost that is a repository's root.
std::vector<std::string> enclosingProjectDirectories(const Machine& machine, const std::string& workspace);

/// Known by its `config`, which is protected, and not just by HEAD, which a run can rename.
bool isGitDirectory(const std::string& path);

/// The path that a one-line file of Git's holds after `prefix`, made absolute.
std::optional<std::string> pathInGitFile(const std::string& file, std::string_view prefix);

} // namespace grantscope
