#include "engine/actions/record/undo_repository.h"

#include "engine/base/paths.h"
#include "engine/base/text.h"
#include "engine/policy/git/repository.h"

#include <algorithm>
#include <fcntl.h>
#include <span>

namespace grantscope {
namespace {

bool isAmongObjects(std::string_view inner) {
    const std::size_t at = (std::string(inner) + '/').find("/objects/");
    return at != std::string::npos && inner.substr(0, at + 1).find("/refs/") == std::string_view::npos;
}

bool holdsOwnHistory(std::string_view inner) {
    if (inner.find("/logs/") != std::string_view::npos ||
        inner.find("/refs/remotes/") != std::string_view::npos)
        return false;
    return inner.ends_with("/HEAD") || inner.ends_with("/packed-refs") ||
           inner.find("/refs/") != std::string_view::npos ||
           inner.find("/reftable/") != std::string_view::npos;
}

const FileChange* changeAt(const RunChanges& changes, const std::string& path) {
    const auto found = std::ranges::lower_bound(changes.files, path, comesBeforeInTree, &FileChange::path);
    return found != changes.files.end() && found->path == path ? &*found : nullptr;
}

// The paths that only a worktree outside the workspace moves: its own files, and its branch.
std::vector<std::string> pathsOfOtherWorktrees(const RunChanges& changes, const std::string& repository) {
    const RecordedPlaces& places = changes.places;
    std::vector<std::string> paths;
    if (!isWithin(places.ownGitDirectory, repository))
        return paths;
    const auto addBranchOf = [&](const std::string& gitDirectory) {
        const std::string head = readRegularFile(joinPath(gitDirectory, "HEAD"), 4096).value_or("");
        if (constexpr std::string_view prefix = "ref: "; head.starts_with(prefix))
            for (const char* folder : {"/", "/logs/"})
                paths.push_back(repository + folder + std::string(trimmed(head.substr(prefix.size()))));
    };
    if (places.ownGitDirectory != repository) {
        addBranchOf(repository);
        for (const char* name : {"HEAD", "index", "logs/HEAD", "ORIG_HEAD", "COMMIT_EDITMSG"})
            paths.push_back(joinPath(repository, name));
    }
    const std::string worktrees = joinPath(repository, "worktrees");
    for (const DirectoryEntry& entry : tryListDirectory(worktrees).value_or(DirectoryEntries())) {
        const std::string directory = joinPath(worktrees, entry.name);
        const std::optional<std::string> pointer = pathInGitFile(joinPath(directory, "gitdir"), "");
        // One that was made during the run is the run's, unless it lives on somewhere else.
        const bool isOurs =
            !pointer || isWithin(*pointer, places.workspace) ||
            (changeAt(changes, directory) != nullptr && fileKind(*pointer) == FileKind::Absent);
        if (directory != places.ownGitDirectory && !isOurs) {
            paths.push_back(directory);
            addBranchOf(directory);
        }
    }
    return paths;
}

// Git touches an object whenever it would have written it again, so there the time of birth counts.
bool wasBornBy(const std::string& path, std::int64_t time) {
    struct statx status {};
    return ::statx(AT_FDCWD, path.c_str(), AT_SYMLINK_NOFOLLOW, STATX_BTIME, &status) == 0 &&
           (status.stx_mask & STATX_BTIME) != 0 &&
           status.stx_btime.tv_sec * 1'000'000'000 + status.stx_btime.tv_nsec <= time;
}

bool hasNewerFile(const RunChanges& changes, const WorkspaceSnapshot& now, const std::string& repository) {
    return std::ranges::any_of(now.entries, [&](const PathState& entry) {
        return entry.state.modified > changes.ended && !entry.path.ends_with("/COMMIT_EDITMSG") &&
               isWithin(entry.path, repository) && changeAt(changes, entry.path) == nullptr &&
               !(isAmongObjects(entry.path.substr(repository.size())) &&
                 wasBornBy(entry.path, changes.ended));
    });
}

void keepRepositoryWhole(std::span<UndoStep> steps, const std::string& repository, const RunChanges& changes,
                         const WorkspaceSnapshot& now) {
    const auto innerOf = [&repository](const UndoStep& step) {
        return std::string_view(step.path).substr(repository.size());
    };
    bool usedSince = hasNewerFile(changes, now, repository);
    bool movedOn = false;
    const std::vector<std::string> others = pathsOfOtherWorktrees(changes, repository);
    for (UndoStep& step : steps) {
        const auto isOthers = [&step](const std::string& path) { return isWithin(step.path, path); };
        if (step.now.exists() && std::ranges::any_of(others, isOthers))
            step.leave("it belongs to another worktree", true);
        else if (step.action == UndoStep::Action::Leave)
            movedOn = movedOn || holdsOwnHistory(innerOf(step));
        usedSince = usedSince || step.action == UndoStep::Action::Leave;
    }
    const FileChange* head = changeAt(changes, joinPath(repository, "HEAD"));
    const bool wouldGo = head != nullptr && std::ranges::any_of(steps, [head](const UndoStep& step) {
                             return step.path == head->path && step.action == UndoStep::Action::Remove;
                         });
    for (UndoStep& step : steps) {
        if (step.action == UndoStep::Action::Leave || !usedSince)
            continue;
        if (!isAmongObjects(innerOf(step))) {
            if (movedOn || wouldGo)
                step.leave("the repository has changed since the run");
        } else if (step.now.exists()) {
            step.leave("later work in the repository may need it", true);
        }
    }
}

} // namespace

void keepRepositoriesWhole(std::vector<UndoStep>& steps, const RunChanges& changes,
                           const WorkspaceSnapshot& now) {
    for (auto first = steps.begin(); first != steps.end();) {
        const std::string repository(changes.repositoryOf(first->path));
        const auto last = std::find_if(first + 1, steps.end(), [&repository](const UndoStep& step) {
            return repository.empty() || !isWithin(step.path, repository);
        });
        if (!repository.empty())
            keepRepositoryWhole({first, last}, repository, changes, now);
        first = last;
    }
}

} // namespace grantscope
