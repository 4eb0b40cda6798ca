#include "engine/policy/repository.h"

#include "engine/base/paths.h"
#include "engine/base/text.h"
#include "engine/policy/git_config.h"

#include <algorithm>
#include <climits>

namespace grantscope {
namespace {

bool isGitDirectory(const std::string& path) {
    return fileKind(joinPath(path, "HEAD")) != FileKind::Absent &&
           targetKind(joinPath(path, "objects")) == FileKind::Directory;
}

// The path that a one-line file of Git's holds, relative to the file.
std::optional<std::string> pathInFile(const std::string& file, std::string_view prefix) {
    const std::optional<std::string> text = readRegularFile(file, PATH_MAX);
    if (!text || !text->starts_with(prefix))
        return std::nullopt;
    return joinPath(parentPath(file), trimmed(std::string_view(*text).substr(prefix.size())));
}

// Whether a path leads to `expected` without passing a link in `untrusted`, where a run could have planted
// it.
bool leadsTo(const std::string& path, const std::string& expected, const std::string& untrusted) {
    const Resolution resolution = resolvePath(path);
    return resolution.path == expected &&
           std::ranges::none_of(resolution.links,
                                [&](const FollowedLink& link) { return isWithin(link.location, untrusted); });
}

std::optional<Repository> repositoryBehindFile(const std::string& root) {
    const std::string file = joinPath(root, ".git");
    const std::optional<std::string> named = pathInFile(file, "gitdir:");
    if (!named)
        return std::nullopt;
    const std::string target = realPath(*named);

    // The common directory comes from the layout, not from the `commondir` file, which a run may have
    // written.
    const std::string common = parentPath(parentPath(target));
    const std::optional<std::string> back = pathInFile(joinPath(target, "gitdir"), "");
    if (baseName(parentPath(target)) == "worktrees" && isGitDirectory(common) && back &&
        leadsTo(*back, file, root))
        return Repository{root, target, common};

    for (const GitSetting& setting : readGitConfig(joinPath(target, "config")))
        if (setting.name == "core.worktree" && isGitDirectory(target) &&
            leadsTo(joinPath(target, setting.value), root, root))
            return Repository{root, target, target};
    return std::nullopt;
}

class RepositoryGuard {
public:
    explicit RepositoryGuard(std::vector<Rule>& rules) : rules_(rules) {}

    void protect(const std::string& path, std::string note) {
        rules_.push_back({RuleKind::DenyWrite, Reason::Protected, path, "repository", std::move(note)});
    }

    void protectSettings(const std::string& directory, std::initializer_list<std::string_view> names) {
        for (const std::string_view name : names)
            protect(joinPath(directory, name),
                    "Through a repository's hooks and configuration, Git runs programs "
                    "outside the sandbox");
    }

    void protectGitDirectory(const std::string& directory, const std::string& ownWorktree) {
        protectSettings(directory, {"hooks", "config", "config.worktree", "commondir"});
        const std::string worktrees = joinPath(directory, "worktrees");
        for (const DirectoryEntry& entry : visibleEntries(worktrees)) {
            const std::string path = joinPath(worktrees, entry.name);
            if (path == ownWorktree)
                protectSettings(path, {"gitdir", "commondir", "config.worktree"});
            else if (entry.kind == FileKind::Directory)
                protect(path, "It belongs to a worktree that the run may not see, and so would prune");
        }
        protectModules(joinPath(directory, "modules"), ownWorktree);
    }

private:
    // A submodule's name may hold slashes, so its directory lies at any depth.
    void protectModules(const std::string& directory, const std::string& ownWorktree) {
        if (fileKind(directory) != FileKind::Directory)
            return;
        for (const DirectoryEntry& entry : visibleEntries(directory)) {
            const std::string path = joinPath(directory, entry.name);
            if (entry.kind == FileKind::Directory && isGitDirectory(path))
                protectGitDirectory(path, ownWorktree);
            else if (entry.kind == FileKind::Directory)
                protectModules(path, ownWorktree);
        }
    }

    std::vector<Rule>& rules_;
};

} // namespace

std::optional<Repository> findRepository(const Host& host, const std::string& workspace) {
    for (std::string root = workspace; !host.isHomeOrAbove(root) && root != "/tmp"; root = parentPath(root)) {
        const std::string entry = joinPath(root, ".git");
        const FileKind kind = fileKind(entry);
        // A run can delete HEAD, so the protections must not depend on it.
        std::optional<Repository> found = kind == FileKind::Directory ? Repository{root, entry, entry}
                                          : kind == FileKind::Regular ? repositoryBehindFile(root)
                                                                      : std::nullopt;
        if (found && !host.isHomeOrAbove(found->commonDirectory))
            return found;
    }
    return std::nullopt;
}

std::vector<Rule> repositoryRules(const Host& host, const std::string& workspace) {
    const std::optional<Repository> repository = findRepository(host, workspace);
    if (!repository)
        return {};
    std::vector<Rule> rules;
    const auto admit = [&](RuleKind kind, const std::string& path, std::string note) {
        if (!isWithin(path, workspace))
            rules.push_back({.kind = kind,
                             .reason = Reason::Repository,
                             .path = path,
                             .source = "repository",
                             .note = std::move(note),
                             .masksHoles = true});
    };
    admit(RuleKind::Read, repository->root, "It is the repository that holds the workspace");
    admit(RuleKind::Write, repository->commonDirectory,
          "It is the Git directory of the workspace's repository");

    RepositoryGuard guard(rules);
    guard.protectGitDirectory(repository->commonDirectory, repository->gitDirectory);
    if (fileKind(joinPath(repository->root, ".git")) == FileKind::Regular)
        guard.protectSettings(repository->root, {".git"});
    return rules;
}

} // namespace grantscope
