#pragma once

#include "engine/base/files.h"
#include "engine/base/paths.h"

#include <cerrno>
#include <deque>
#include <functional>
#include <stop_token>
#include <system_error>

namespace grantscope {

/// Told now and then how many names were seen so far. False stops the walk.
using WalkProgress = std::function<bool(std::size_t)>;

inline WalkProgress untilStopped(const std::stop_token& stop) {
    return [stop](std::size_t /*seen*/) { return !stop.stop_requested(); };
}

/// A place that could not be examined. Anything may be there, so it is neither absent nor safe.
struct Gap {
    std::string path;
    int cause = 0; ///< the errno

    /// Such as `Permission denied`.
    std::string why() const { return std::generic_category().message(cause); }
    bool operator==(const Gap&) const = default;
};

struct TreeEntry {
    const std::string& directory;
    const std::string& name;
    FileKind kind;
    int depth;                        ///< 1 for an entry of the walk's root
    const DirectoryEntries& siblings; ///< all of the directory, sorted by name

    std::string path() const { return joinPath(directory, name); }
    bool isDirectory() const { return kind == FileKind::Directory; }
};

/// The one way to walk a tree: shallowest first, by name within a directory. It keeps the directories that it
/// could not list, and can be stopped. One object may walk several roots, and counts their names together.
class TreeWalk {
public:
    explicit TreeWalk(WalkProgress progress = {}) : progress_(std::move(progress)) {}

    /// Calls `visit(entry)` for each name. True enters a directory. No link is followed.
    template <typename Visit>
    void walk(const std::string& root, Visit visit) {
        walk(root, true, [&visit](const TreeEntry& entry, bool /*state*/) {
            return visit(entry) && entry.isDirectory() ? std::optional(true) : std::nullopt;
        });
    }

    /// For a walk that hands something down. `visit(entry, stateOfItsDirectory)` enters the entry, even a
    /// link, by giving a state for it.
    template <typename State, typename Visit>
    void walk(const std::string& root, State state, Visit visit) {
        walk(root, std::move(state), std::move(visit), [this](Gap gap, const State& /*state*/) {
            gaps_.push_back(std::move(gap));
            return DirectoryEntries();
        });
    }

    /// The same, but `onGap(gap, state)` takes each gap, and gives the entries that are known to be there.
    template <typename State, typename Visit, typename OnGap>
    void walk(const std::string& root, State state, Visit visit, OnGap onGap) {
        struct Pending {
            std::string path;
            State state;
            int depth;
        };
        std::deque<Pending> pending;
        pending.push_back({root, std::move(state), 1});
        for (; !pending.empty() && proceeds(); pending.pop_front()) {
            const Pending& directory = pending.front();
            std::optional<DirectoryEntries> entries = tryListDirectory(directory.path);
            if (const int cause = errno; !entries)
                entries = onGap(Gap{directory.path, cause}, directory.state);
            for (const DirectoryEntry& listed : *entries) {
                if (stopped_ || (++seen_ % 1024 == 0 && !proceeds()))
                    return;
                const TreeEntry entry{directory.path, listed.name, listed.kind, directory.depth, *entries};
                if (std::optional<State> inner = visit(entry, directory.state))
                    pending.push_back({entry.path(), std::move(*inner), directory.depth + 1});
            }
        }
    }

    /// Ends this walk and every later one.
    void stop() { stopped_ = true; }
    bool stopped() const { return stopped_; }
    std::size_t namesSeen() const { return seen_; }
    const std::vector<Gap>& gaps() const { return gaps_; }

private:
    bool proceeds() {
        stopped_ = stopped_ || (progress_ && !progress_(seen_));
        return !stopped_;
    }

    WalkProgress progress_;
    std::size_t seen_ = 0;
    bool stopped_ = false;
    std::vector<Gap> gaps_;
};

} // namespace grantscope
