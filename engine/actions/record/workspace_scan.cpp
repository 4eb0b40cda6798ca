#include "engine/actions/record/workspace_scan.h"

#include "engine/actions/record/record_lists.h"
#include "engine/base/tree_walk.h"

#include <algorithm>
#include <atomic>
#include <climits>
#include <fcntl.h>
#include <fmt/format.h>
#include <future>
#include <thread>

namespace grantscope {
namespace {

constexpr std::string_view ownCacheName = ".grantscope-cache";

// Calls `work(index)` for each index below `count`, with helping threads if `shared`.
template <typename Work>
void forEachIndex(std::size_t count, bool shared, Work work) {
    std::atomic<std::size_t> next = 0;
    const auto drain = [&] {
        for (std::size_t index = next++; index < count; index = next++)
            work(index);
    };
    std::vector<std::future<void>> helpers;
    for (unsigned i = 1; shared && i < std::min(4U, std::thread::hardware_concurrency()); ++i)
        helpers.push_back(std::async(std::launch::async | std::launch::deferred, drain));
    drain();
    for (std::future<void>& helper : helpers)
        helper.get();
}

/// Asks for a status by name within a directory that stays open, which spares the kernel the whole path.
class StatusReader {
public:
    /// False, with errno set, on failure.
    bool read(std::string_view directory, const char* name, struct stat& status) {
        if (directory != path_ || !opened_) {
            path_ = directory;
            opened_ = openThroughNoLink(path_, O_PATH | O_DIRECTORY);
        }
        return opened_ && ::fstatat(opened_.get(), name, &status, AT_SYMLINK_NOFOLLOW) == 0;
    }

private:
    std::string path_;
    Descriptor opened_;
};

class WorkspaceScanner {
public:
    WorkspaceScanner(const RecordedPlaces& places, const ScanRules& rules, OpenedModes& modes,
                     ProgressPacer& progress)
        : rules_(rules), modes_(modes), snapshot_{.places = places}, walk_([&progress](std::size_t seen) {
              progress.report([seen] { return fmt::format("looking at the workspace: {} files", seen); });
              return true;
          }) {}

    WorkspaceSnapshot scan() {
        list(snapshot_.places.workspace, false);
        if (!snapshot_.places.outerRepository.empty())
            list(snapshot_.places.outerRepository, true);
        // Most of the time goes into asking for each file's status, and threads can share that.
        constexpr std::size_t batch = 512;
        const std::size_t count = snapshot_.entries.size();
        forEachIndex((count + batch - 1) / batch, count > 4 * batch, [&](std::size_t index) {
            StatusReader reader;
            for (std::size_t i = index * batch; i < std::min(count, (index + 1) * batch); ++i)
                examine(snapshot_.entries[i], reader);
        });
        std::erase_if(snapshot_.entries, [](const PathState& entry) { return !entry.state.exists(); });
        return std::move(snapshot_);
    }

private:
    struct Inside {
        std::size_t position; ///< of the directory among the entries
        bool repository;      ///< where a branch may well be called `node_modules`
    };

    void list(const std::string& root, bool repository) {
        struct stat status {};
        if (::lstat(root.c_str(), &status) != 0 || !S_ISDIR(status.st_mode))
            return;
        snapshot_.entries.push_back({root, FileState::of(status)});
        walk_.walk(
            root, enterLast(repository),
            [this](const TreeEntry& entry, const Inside& inside) { return visit(entry, inside); },
            [this](const Gap& /*gap*/, const Inside& inside) {
                snapshot_.entries[inside.position].state.keeping = Keeping::Unreadable;
                return DirectoryEntries();
            });
    }

    Inside enterLast(bool repository) {
        constexpr mode_t listable = S_IRUSR | S_IXUSR;
        if (const PathState& directory = snapshot_.entries.back();
            (directory.state.mode & listable) != listable)
            modes_.open(directory.path, listable);
        return {snapshot_.entries.size() - 1, repository};
    }

    std::optional<Inside> visit(const TreeEntry& entry, const Inside& inside) {
        std::string path = entry.path();
        if ((entry.depth == 1 && entry.name == ownCacheName) || path == snapshot_.places.eventFile)
            return std::nullopt;
        ++snapshot_.entries[inside.position].state.size;
        PathState& added = snapshot_.entries.emplace_back(PathState{std::move(path)});
        struct stat status {};
        if (!entry.isDirectory() || ::lstat(added.path.c_str(), &status) != 0 || !S_ISDIR(status.st_mode))
            return std::nullopt;
        added.state = FileState::of(status);
        added.state.keeping = keepingOf(entry, added.path, inside);
        if (!added.state.isKept())
            return std::nullopt;
        return enterLast(inside.repository || entry.name.ends_with(".git"));
    }

    Keeping keepingOf(const TreeEntry& entry, const std::string& path, const Inside& inside) const {
        if (path == rules_.stateHome)
            return Keeping::Denied;
        if (const std::optional<Keeping> decided = rules_.decide(path))
            return *decided;
        if (!inside.repository && isRebuildable(entry))
            return Keeping::Rebuildable;
        if (path.size() + NAME_MAX + 2 > PATH_MAX)
            return Keeping::Unreadable; // its entries' paths could be too long to open
        return snapshot_.entries.size() > rules_.entryLimit ? Keeping::TooMany : Keeping::Kept;
    }

    void examine(PathState& entry, StatusReader& reader) const {
        if (entry.state.exists())
            return;
        const std::size_t slash = entry.path.rfind('/');
        struct stat status {};
        if (!reader.read(std::string_view(entry.path).substr(0, slash), &entry.path[slash + 1], status)) {
            if (errno != ENOENT) {
                entry.state.mode = S_IFREG;
                entry.state.keeping = Keeping::Unreadable;
            }
            return;
        }
        entry.state = FileState::of(status);
        if (entry.state.isDirectory())
            entry.state.keeping = Keeping::Unreadable; // it was a file when it was listed
        if (entry.state.isLink())
            entry.state.target = linkTarget(entry.path).value_or("");
        // File times move in ticks: of the kernel's clock, or of up to two seconds where they have no
        // fraction.
        const std::int64_t tick = status.st_ctim.tv_nsec == 0 ? 2'000'000'000 : 20'000'000;
        entry.state.settled = entry.state.changed + tick < began_ ? 1 : 0;
    }

    const ScanRules& rules_;
    OpenedModes& modes_;
    WorkspaceSnapshot snapshot_;
    TreeWalk walk_;
    std::int64_t began_ = fileTimeNow();
};

} // namespace

WorkspaceSnapshot scanWorkspace(const RecordedPlaces& places, const ScanRules& rules, OpenedModes& modes,
                                ProgressPacer& progress) {
    return WorkspaceScanner(places, rules, modes, progress).scan();
}

bool treeChangedSince(const std::string& directory, std::int64_t time) {
    const auto isRecent = [time](const struct stat& status) {
        return status.st_ctim.tv_sec * 1'000'000'000 + status.st_ctim.tv_nsec >= time;
    };
    struct stat top {};
    std::atomic<bool> changed = ::lstat(directory.c_str(), &top) != 0 || isRecent(top);
    // The first levels are walked here, until there are enough branches for threads to share.
    constexpr std::size_t enoughBranches = 32;
    std::vector<std::string> branches;
    const auto look = [&](const std::string& root, bool splits) {
        StatusReader reader;
        TreeWalk walk([&changed](std::size_t /*seen*/) { return !changed; });
        walk.walk(root, [&](const TreeEntry& entry) {
            if (struct stat status{};
                !reader.read(entry.directory, entry.name.c_str(), status) || isRecent(status))
                changed = true;
            if (!splits || !entry.isDirectory() || walk.namesSeen() < enoughBranches)
                return true;
            branches.push_back(entry.path());
            return false;
        });
    };
    look(directory, true);
    forEachIndex(branches.size(), branches.size() > enoughBranches,
                 [&](std::size_t index) { look(branches[index], false); });
    return changed;
}

} // namespace grantscope
