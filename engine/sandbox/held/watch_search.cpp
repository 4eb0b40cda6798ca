#include "engine/sandbox/held/watch_search.h"

#include "engine/base/resolve.h"
#include "engine/sandbox/held/git_files.h"

#include <algorithm>
#include <climits>
#include <strings.h>

namespace grantscope {
namespace {

constexpr std::array<std::pair<const char*, WatchRole>, 7> watchedInGitDirectory{
    {{"hooks", WatchRole::Program},
     {"config", WatchRole::GitSettings},
     {"config.worktree", WatchRole::GitSettings},
     {"commondir", WatchRole::GitPointer},
     {"rebase-merge/git-rebase-todo", WatchRole::RebaseSteps},
     {"rebase-merge/strategy", WatchRole::RebaseSteps},
     {"sequencer/todo", WatchRole::RebaseSteps}}};

bool looksLikeGitDirectory(const DirectoryEntries& entries) {
    const auto has = [&entries](std::string_view name) {
        return std::ranges::binary_search(entries, name, std::less<>(), &DirectoryEntry::name);
    };
    return has("HEAD") && (has("commondir") || (has("objects") && has("refs")));
}

// A later run could turn the `a` of `a/../b` into a link, and so repoint a file that it never touches.
bool takesDetour(std::string_view path) {
    const std::vector<std::string_view> names = pathComponents(path);
    return !std::ranges::is_partitioned(names, [](std::string_view name) { return name == ".."; });
}

class GroundSearch {
public:
    GroundSearch(const WatchScope& scope, SearchTime time, OpenedDirectories& opened)
        : scope_(scope), followsOperator_(time == SearchTime::BeforeRun), opened_(opened),
          matcher_(scope.lists) {}

    WatchFindings search() {
        for (const Ground& ground : scope_.ground)
            if (kindOf(ground.path) == FileKind::Directory)
                walk(ground.path, ground.depth);
        for (const std::string& checkout : scope_.checkouts)
            examineGitEntry(joinPath(checkout, ".git"));
        for (const std::string& directory : scope_.gitDirectories)
            examineGitDirectory(directory);
        for (const WatchedFile& named : scope_.named)
            watch(named);
        return std::move(found_);
    }

private:
    void openWayTo(const std::string& directory) {
        if (const Ground* ground = scope_.groundOf(directory))
            opened_.open(ground->path, directory);
    }

    FileKind kindOf(const std::string& path) {
        if (const FileKind kind = fileKind(path); kind != FileKind::Unknown)
            return kind;
        openWayTo(parentPath(path));
        const FileKind kind = fileKind(path);
        if (kind == FileKind::Unknown)
            noteGap({path, errno});
        return kind;
    }

    // A directory of another's that is closed to us is closed to the run too.
    void noteGap(Gap gap) {
        if (gap.cause != EACCES || isOwnedByUs(gap.path))
            found_.gaps.push_back(std::move(gap));
    }

    DirectoryEntries listOnceOpened(const Gap& gap) {
        openWayTo(gap.path);
        std::optional<DirectoryEntries> entries = tryListDirectory(gap.path);
        if (!entries)
            noteGap({gap.path, errno});
        return std::move(entries).value_or(DirectoryEntries());
    }

    void walk(const std::string& root, int depth) {
        found_.searched.push_back(root);
        TreeWalk().walk(
            root, depth, [this](const TreeEntry& entry, int left) { return visit(entry, left); },
            [this](const Gap& gap, int /*left*/) { return listOnceOpened(gap); });
    }

    std::optional<int> visit(const TreeEntry& entry, int depthLeft) {
        if (entry.name == "HEAD" && looksLikeGitDirectory(entry.siblings))
            examineGitDirectory(entry.directory);
        if (entry.name.front() == '.' && ::strcasecmp(entry.name.c_str(), ".git") == 0)
            examineGitEntry(entry.path());
        // An agent's directory in home holds its state too, and the list for home names the rest.
        if (auto match = matcher_.match(entry.directory, entry.name, entry.kind == FileKind::Link);
            match && !(entry.isDirectory() && match->project == scope_.home)) {
            watch({entry.path(), std::string(match->runner), WatchRole::Program, std::move(match->project)});
            return std::nullopt;
        }
        if (!entry.isDirectory() || depthLeft == 0)
            return std::nullopt;
        std::string path = entry.path();
        const bool holdsGitData = (entry.name == "objects" || entry.name == "refs" || entry.name == "logs" ||
                                   entry.name == "lfs" || entry.name == "hooks") &&
                                  looksLikeGitDirectory(entry.siblings);
        if (std::ranges::binary_search(scope_.closed, path))
            return std::nullopt;
        const bool enters = !holdsGitData && !scope_.lists.leavesUnsearched(entry.name);
        (enters ? found_.searched : found_.unsearched).push_back(std::move(path));
        return enters ? std::optional(depthLeft - 1) : std::nullopt;
    }

    // A link on the way from the ground stands in for the file, since it decides where the path leads.
    void watch(WatchedFile file) {
        const Ground* ground = scope_.groundOf(file.path);
        if (ground == nullptr)
            return;
        const std::string wanted = file.path;
        FileKind kind = FileKind::Directory;
        for (std::size_t end = ground->path.size(); kind == FileKind::Directory;
             end = wanted.find('/', end + 1)) {
            file.path = wanted.substr(0, end);
            kind = kindOf(file.path);
            if (file.path == wanted)
                break;
        }
        if (kind == FileKind::Link && followsOperator_)
            watchWhereItLeads(wanted, file);
        if (file.path != wanted && kind != FileKind::Link)
            return;
        if (file.path != wanted)
            file.role = WatchRole::Program;
        if (!isWithin(parentPath(file.path), file.anchor))
            file.anchor = parentPath(file.path);
        if (kind == FileKind::Absent || kind == FileKind::Unknown || scope_.isClosed(file.path))
            return;
        if (kind == FileKind::Directory)
            return watchTree(file);
        found_.files.emplace(file.path, file);
    }

    void watchTree(const WatchedFile& top) {
        if (!trees_.insert(top.path).second)
            return;
        const auto visitInner = [&](const TreeEntry& entry, bool /*state*/) -> std::optional<bool> {
            if (!scope_.lists.spares(entry.directory, entry.name)) {
                if (entry.isDirectory())
                    return scope_.isClosed(entry.path()) ? std::nullopt : std::optional(true);
                watch({entry.path(), top.runner, WatchRole::Program, top.anchor});
            } else if (entry.isDirectory() && !scope_.lists.leavesUnsearched(entry.name)) {
                walk(entry.path(), INT_MAX);
            }
            return std::nullopt;
        };
        TreeWalk().walk(top.path, true, visitInner,
                        [this](const Gap& gap, bool /*state*/) { return listOnceOpened(gap); });
    }

    // Watches where a path leads, and each link on the way there.
    void watchWhereItLeads(const std::string& path, const WatchedFile& like) {
        const Resolution resolution = resolvePath(path);
        std::vector<std::string> places{resolution.path};
        for (const FollowedLink& link : resolution.links)
            places.push_back(link.location);
        for (const std::string& place : places) {
            const auto isInside = [&place](const Ground& ground) {
                return isWithin(ground.path, place) && fileKind(place) == FileKind::Directory;
            };
            const bool isWholeProject =
                isWithin(like.anchor, place) || std::ranges::any_of(scope_.ground, isInside);
            if (scope_.groundOf(place) == nullptr || isWholeProject || !named_.insert(place).second)
                continue;
            const WatchedFile named{place, like.runner, like.role, parentPath(place)};
            found_.named.push_back(named);
            watch(named);
        }
    }

    void examineGitEntry(const std::string& path) {
        const FileKind kind = kindOf(path);
        if (kind == FileKind::Absent || kind == FileKind::Unknown || !pointers_.insert(path).second)
            return;
        const std::string checkout = parentPath(path);
        if (kind != FileKind::Directory && scope_.groundOf(path) != nullptr && !scope_.isClosed(path))
            found_.files.emplace(path, WatchedFile{path, "Git", WatchRole::GitPointer, checkout});
        const std::optional<std::string> directory = kind == FileKind::Directory ? path : followPointer(path);
        if (!directory)
            return;
        examineGitDirectory(*directory);
        found_.uses.emplace(checkout, *directory);
        if (followsOperator_)
            nameProgramsOf(checkout, *directory);
        for (const std::string& name : submodulesInIndex(*directory)) {
            const std::string submodule = normalPath(joinPath(checkout, name));
            if (scope_.groundOf(submodule) != nullptr && kindOf(submodule) == FileKind::Directory &&
                realPath(submodule) == submodule)
                examineGitEntry(joinPath(submodule, ".git"));
        }
    }

    std::optional<std::string> followPointer(const std::string& path) {
        const FileImage image = imageOf(path, PATH_MAX);
        const bool isDirect =
            image.isLink() && baseName(path) != "commondir" && targetKind(path) == FileKind::Directory;
        const std::optional<std::string> text =
            isDirect ? image.content
                     : pathInPointer(baseName(path), readRegularFile(path, PATH_MAX).value_or(""));
        const Resolution target = resolvePath(joinPath(parentPath(path), text.value_or("")));
        if (!text || text->empty() || image.isLink() != isDirect || takesDetour(*text) ||
            !target.links.empty() || scope_.groundOf(target.path) == nullptr)
            found_.strayPointers.insert(path);
        if (!text || text->empty() || (!followsOperator_ && !target.links.empty()))
            return std::nullopt;
        for (const FollowedLink& link : target.links)
            if (followsOperator_ && scope_.groundOf(link.location) != nullptr)
                found_.files.emplace(link.location, found_.named.emplace_back(WatchedFile{
                                                        link.location, "Git", WatchRole::GitPointer,
                                                        parentPath(link.location)}));
        return target.path;
    }

    void examineGitDirectory(const std::string& directory) {
        if (scope_.groundOf(directory) == nullptr || !found_.gitDirectories.insert(directory).second)
            return;
        for (const auto& [name, role] : watchedInGitDirectory)
            watch({joinPath(directory, name), "Git", role, directory});
        if (const std::string pointer = joinPath(directory, "commondir");
            fileKind(pointer) != FileKind::Absent)
            if (const std::optional<std::string> common = followPointer(pointer))
                examineGitDirectory(*common);
    }

    void nameProgramsOf(const std::string& checkout, const std::string& gitDirectory) {
        std::vector<std::string> files = scope_.globalSettings;
        const std::string pointer = joinPath(gitDirectory, "commondir");
        const std::optional<std::string> common =
            fileKind(pointer) == FileKind::Absent ? std::nullopt : followPointer(pointer);
        files.insert(files.end(), {joinPath(common.value_or(gitDirectory), "config"),
                                   joinPath(gitDirectory, "config.worktree")});
        const auto locate = [this](const std::string& path, const std::string& base) {
            return path.starts_with("~/") ? joinPath(scope_.home, path.substr(2)) : joinPath(base, path);
        };
        const WatchedFile program{.runner = "Git", .anchor = checkout};
        for (std::set<std::string> seen; !files.empty();) {
            const std::string file = std::move(files.back());
            files.pop_back();
            if (!seen.insert(realPath(file)).second)
                continue;
            for (const GitSetting& setting : readGitConfig(file)) {
                if (setting.includes())
                    watchWhereItLeads(files.emplace_back(locate(setting.value, parentPath(file))),
                                      {.runner = "Git", .role = WatchRole::GitSettings, .anchor = checkout});
                if (setting.name == "core.hookspath")
                    watchWhereItLeads(locate(setting.value, checkout), program);
                for (const std::string& word : commandWordsOf(scope_.lists, setting))
                    if (const FileKind kind = targetKind(locate(word, checkout));
                        kind == FileKind::Regular ||
                        (kind == FileKind::Absent && word.find('/') != std::string::npos))
                        watchWhereItLeads(locate(word, checkout), program);
            }
        }
    }

    const WatchScope& scope_;
    bool followsOperator_;
    OpenedDirectories& opened_;
    HeldNameMatcher matcher_;
    WatchFindings found_;
    std::set<std::string> trees_;
    std::set<std::string> named_;
    std::set<std::string> pointers_;
};

} // namespace

WatchFindings searchGround(const WatchScope& scope, SearchTime time, OpenedDirectories& opened) {
    return GroundSearch(scope, time, opened).search();
}

} // namespace grantscope
