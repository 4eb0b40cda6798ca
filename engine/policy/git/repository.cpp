#include "engine/policy/git/repository.h"

#include "engine/base/paths.h"
#include "engine/base/text.h"
#include "engine/policy/git/git_config.h"

#include <algorithm>
#include <climits>

namespace grantscope {
namespace {

// Whether a path leads to `expected` without passing a link in `untrusted`, where a run could have planted
// it.
bool leadsTo(const std::string& path, const std::string& expected, const std::string& untrusted) {
    const Resolution resolution = resolvePath(path);
    return resolution.path == expected &&
           std::ranges::none_of(resolution.links,
                                [&](const FollowedLink& link) { return isWithin(link.location, untrusted); });
}

// Such as `.bare`. It needs no pointer back, since it opens nothing outside the project.
std::optional<Repository> repositoryKeptInside(const std::string& root, const std::string& target) {
    if (target == root || !isWithin(target, root) || !isGitDirectory(target))
        return std::nullopt;
    return Repository{root, target, target};
}

std::optional<Repository> repositoryBehindFile(const std::string& root) {
    const std::string file = joinPath(root, ".git");
    const std::optional<std::string> named = pathInGitFile(file, "gitdir:");
    if (!named)
        return std::nullopt;
    const std::string target = realPath(*named);

    // The common directory comes from the layout, not from the `commondir` file, which a run may have
    // written.
    const std::string common = parentPath(parentPath(target));
    const std::optional<std::string> back = pathInGitFile(joinPath(target, "gitdir"), "");
    if (baseName(parentPath(target)) == "worktrees" && isGitDirectory(common) && back &&
        leadsTo(*back, file, root))
        return Repository{root, target, common};

    for (const GitSetting& setting : readGitConfig(joinPath(target, "config")))
        if (setting.name == "core.worktree" && isGitDirectory(target) &&
            leadsTo(joinPath(target, setting.value), root, root))
            return Repository{root, target, target};
    return repositoryKeptInside(root, target);
}

std::optional<Repository> repositoryAt(const std::string& root) {
    const std::string entry = joinPath(root, ".git");
    const FileKind kind = fileKind(entry);
    if (kind == FileKind::Directory)
        return Repository{root, entry, entry};
    if (kind == FileKind::Regular)
        return repositoryBehindFile(root);
    return kind == FileKind::Link ? repositoryKeptInside(root, realPath(entry)) : std::nullopt;
}

} // namespace

bool isGitDirectory(const std::string& path) {
    const auto marks = [](const GitSetting& setting) {
        return setting.name == "core.repositoryformatversion" || setting.name == "core.bare";
    };
    return std::ranges::any_of(readGitConfig(joinPath(path, "config")), marks) ||
           (fileKind(joinPath(path, "HEAD")) != FileKind::Absent &&
            targetKind(joinPath(path, "objects")) == FileKind::Directory &&
            targetKind(joinPath(path, "refs")) == FileKind::Directory);
}

std::optional<std::string> pathInGitFile(const std::string& file, std::string_view prefix) {
    const std::optional<std::string> text = readRegularFile(file, PATH_MAX);
    if (!text || !text->starts_with(prefix) || text->find('\0') != std::string::npos)
        return std::nullopt;
    return tidyPath(joinPath(parentPath(file), trimmed(std::string_view(*text).substr(prefix.size()))));
}

std::vector<std::string> directoriesAround(const Machine& machine, const std::string& workspace) {
    std::vector<std::string> directories;
    for (std::string path = workspace; !machine.isHomeOrAbove(path) && path != "/tmp";
         path = parentPath(path))
        directories.push_back(path);
    return directories;
}

std::vector<std::string> enclosingProjectDirectories(const Machine& machine, const std::string& workspace) {
    std::vector<std::string> directories = directoriesAround(machine, workspace);
    while (!directories.empty() && fileKind(joinPath(directories.back(), ".git")) == FileKind::Absent)
        directories.pop_back();
    std::erase(directories, workspace);
    return directories;
}

std::optional<Repository> findRepository(const Machine& machine, const std::string& workspace) {
    for (const std::string& root : directoriesAround(machine, workspace))
        if (std::optional<Repository> found = repositoryAt(root);
            found && !machine.isHomeOrAbove(found->commonDirectory))
            return found;
    return std::nullopt;
}

std::vector<Rule> repositoryRoots(const Machine& machine, const std::string& workspace) {
    const std::optional<Repository> repository = findRepository(machine, workspace);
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

    return rules;
}

} // namespace grantscope
