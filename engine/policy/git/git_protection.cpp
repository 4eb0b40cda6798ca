#include "engine/policy/git/git_protection.h"

#include "engine/base/paths.h"
#include "engine/policy/git/git_config.h"
#include "engine/policy/git/repository.h"

#include <algorithm>
#include <set>

namespace grantscope {
namespace {

constexpr std::string_view whyHooksAreProtected =
    "Through a repository's hooks and configuration, Git runs programs outside the sandbox";

class RepositoryGuard {
public:
    RepositoryGuard(const Machine& machine, const std::string& workspace, bool holdsWrites, RuleList& list)
        : machine_(machine), workspace_(workspace), holdsWrites_(holdsWrites), list_(list) {}

    void protectWhatGitFindsIn(const std::string& directory) {
        const std::string entry = joinPath(directory, ".git");
        const FileKind kind = targetKind(entry);
        if (kind == FileKind::Directory) {
            protectGitDirectory(entry, directory);
        } else if (kind != FileKind::Absent) {
            protect(entry);
            protectBehindFile(entry);
        }
        if (isGitDirectory(directory))
            protectGitDirectory(directory, directory);
    }

private:
    static Rule protection(const std::string& path, std::string_view note = whyHooksAreProtected) {
        return {RuleKind::DenyWrite, Reason::Protected, path, std::string(repositorySource),
                std::string(note)};
    }

    void protect(const std::string& path, Placeholder placeholder = Placeholder::None) {
        if (!seen_.insert(path).second)
            return;
        Rule& rule = list_.add(protection(path));
        rule.placeholder = placeholder;
        // Hook installers must work, so a directory of hooks gets a layer. A file cannot have one.
        const FileKind kind = fileKind(rule.real);
        rule.waits = holdsWrites_ &&
                     (placeholder == Placeholder::Directory || placeholder == Placeholder::None) &&
                     (kind == FileKind::Directory ||
                      (kind == FileKind::Absent && placeholder == Placeholder::Directory));
    }

    // For a place that a setting or a link names, which could be the whole project. What a run makes where
    // nothing is yet is held back as the run ends.
    void protectNamed(const std::string& path) {
        if (const std::string real = realPath(path); !isWithin(workspace_, real) &&
                                                     isWithin(real, outermost_) &&
                                                     !(holdsWrites_ && fileKind(real) == FileKind::Absent))
            protect(path);
    }

    DirectoryEntries entriesOf(const std::string& directory) {
        const std::string real = realPath(directory);
        std::optional<DirectoryEntries> entries = tryListDirectory(real);
        if (!entries)
            list_.noteBlindSpot(real, protection(directory));
        return std::move(entries).value_or(DirectoryEntries());
    }

    // Git follows the file whether or not its target points back.
    void protectBehindFile(const std::string& file) {
        const std::optional<std::string> named = pathInGitFile(file, "gitdir:");
        if (!named)
            return;
        const std::string target = realPath(*named);
        const std::string common = parentPath(parentPath(target));
        if (baseName(parentPath(target)) == "worktrees" && isGitDirectory(common)) {
            protectWorktreeRecord(*named, parentPath(file), usesWorktreeConfig(common));
            ownRecords_.insert(target);
            protectGitDirectory(common, parentPath(file));
        } else if (isGitDirectory(target) || fileKind(joinPath(target, "config")) == FileKind::Unknown) {
            protectGitDirectory(*named, parentPath(file));
        }
    }

    static bool usesWorktreeConfig(const std::string& directory) {
        const std::vector<GitSetting> settings = readGitConfig(joinPath(directory, "config"));
        return std::ranges::count(settings, "extensions.worktreeconfig", &GitSetting::name) > 0;
    }

    void protectGitDirectory(const std::string& directory, const std::string& checkout) {
        if (seen_.contains(joinPath(directory, "commondir")))
            return;
        if (isWithin(outermost_, checkout))
            outermost_ = checkout;
        const bool perWorktree = usesWorktreeConfig(directory);
        protect(joinPath(directory, "commondir"), Placeholder::Withheld);
        protectHooks(joinPath(directory, "hooks"));
        protectConfig(joinPath(directory, "config"), checkout, Placeholder::GitConfig);
        protectConfig(joinPath(directory, "config.worktree"), checkout,
                      perWorktree ? Placeholder::EmptyFile : Placeholder::Withheld);
        const std::string worktrees = joinPath(directory, "worktrees");
        for (const DirectoryEntry& entry : entriesOf(worktrees))
            if (entry.kind != FileKind::Regular)
                protectOtherWorktree(joinPath(worktrees, entry.name), perWorktree);
        protectModulesIn(joinPath(directory, "modules"), checkout);
    }

    void protectHooks(const std::string& hooks) {
        protect(hooks, Placeholder::Directory);
        for (const DirectoryEntry& entry : entriesOf(hooks))
            if (entry.kind == FileKind::Link)
                protectNamed(joinPath(hooks, entry.name));
    }

    void protectConfig(const std::string& file, const std::string& checkout, Placeholder placeholder) {
        protect(file, placeholder);
        for (const GitSetting& setting : readGitConfig(file)) {
            const std::optional<std::string> named = setting.path();
            if (!named)
                continue;
            if (setting.name == "core.hookspath")
                protectNamed(machine_.expand(*named, checkout));
            const std::string included = normalPath(machine_.expand(*named, parentPath(file)));
            if (setting.includes() && !seen_.contains(included) && !isWithin(workspace_, realPath(included)))
                protectConfig(included, checkout, Placeholder::Withheld);
        }
    }

    void protectWorktreeRecord(const std::string& record, const std::string& checkout, bool perWorktree) {
        protect(joinPath(record, "gitdir"));
        protect(joinPath(record, "commondir"));
        protectConfig(joinPath(record, "config.worktree"), checkout,
                      perWorktree ? Placeholder::EmptyFile : Placeholder::Withheld);
        protectModulesIn(joinPath(record, "modules"), checkout);
    }

    // A worktree inside the workspace is the run's to use and remove, like any repository nested there. No
    // run can make one outside look like one inside, or move its HEAD. But `git gc` must lock and trim its
    // log.
    void protectOtherWorktree(const std::string& record, bool perWorktree) {
        if (ownRecords_.contains(realPath(record)))
            return;
        const std::optional<std::string> back = pathInGitFile(joinPath(record, "gitdir"), "");
        const std::string checkout = back ? parentPath(normalPath(*back)) : "/";
        if (checkout == workspace_ || (perWorktree && isWithin(checkout, workspace_)))
            protectWorktreeRecord(record, checkout, perWorktree);
        else if (!isWithin(checkout, workspace_))
            protectOutsideWorktree(record, checkout, perWorktree);
    }

    void protectOutsideWorktree(const std::string& record, const std::string& checkout, bool perWorktree) {
        constexpr std::string_view why =
            "It belongs to a worktree that the run may not see, and so would prune";
        if (!holdsWrites_ || fileKind(joinPath(record, "gitdir")) != FileKind::Regular) {
            list_.add(protection(record, why));
            return;
        }
        for (const char* name : {"HEAD", "index", "locked"})
            if (const std::string path = joinPath(record, name); fileKind(path) != FileKind::Absent)
                list_.add(protection(path, why));
        protectWorktreeRecord(record, checkout, perWorktree);
    }

    // A submodule's name may hold slashes, so its directory lies at any depth. The walk goes on beneath what
    // looks like one, since a run could have made it look so.
    void protectModulesIn(const std::string& directory, const std::string& checkout) {
        if (!walked_.insert(realPath(directory)).second)
            return;
        const bool holdsObjects = baseName(directory) == "objects";
        for (const DirectoryEntry& entry : entriesOf(directory)) {
            const std::string path = joinPath(directory, entry.name);
            if (entry.kind == FileKind::Regular || (holdsObjects && entry.name.size() == 2))
                continue;
            if (isGitDirectory(path) || fileKind(joinPath(path, "config")) == FileKind::Unknown)
                protectGitDirectory(path, checkoutOfModule(path).value_or(checkout));
            if (entry.kind != FileKind::Link)
                protectModulesIn(path, checkout);
        }
    }

    static std::optional<std::string> checkoutOfModule(const std::string& module) {
        for (const GitSetting& setting : readGitConfig(joinPath(module, "config")))
            if (setting.name == "core.worktree")
                return normalPath(joinPath(module, setting.value));
        return std::nullopt;
    }

    const Machine& machine_;
    const std::string& workspace_;
    bool holdsWrites_;
    RuleList& list_;
    std::string outermost_ = workspace_; ///< the widest checkout around the workspace so far
    std::set<std::string> seen_;
    std::set<std::string> walked_;
    std::set<std::string> ownRecords_;
};

} // namespace

void protectRepositories(const Machine& machine, const std::string& workspace, bool holdsWrites,
                         RuleList& list) {
    RepositoryGuard guard(machine, workspace, holdsWrites, list);
    // Not just the nearest, which a run could have made with `git init`.
    for (const std::string& directory : directoriesAround(machine, workspace))
        guard.protectWhatGitFindsIn(directory);
}

std::set<std::string> gitConfigurationsIn(const std::vector<Rule>& rules) {
    std::set<std::string> files;
    for (const Rule& rule : rules)
        if (rule.source == repositorySource && rule.state != RuleState::Missing &&
            rule.placeholder != Placeholder::None && rule.placeholder != Placeholder::Directory &&
            baseName(rule.path) != "commondir")
            files.insert(rule.real);
    return files;
}

} // namespace grantscope
