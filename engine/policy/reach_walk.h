#pragma once

#include "engine/policy/policy_view.h"

#include <functional>
#include <stop_token>

namespace grantscope {

/// Told now and then how many names were seen so far. False stops the walk.
using WalkProgress = std::function<bool(std::size_t)>;

inline WalkProgress untilStopped(const std::stop_token& stop) {
    return [stop](std::size_t /*seen*/) { return !stop.stop_requested(); };
}

struct WalkedEntry {
    const std::string& directory; ///< real
    const DirectoryEntry& entry;
    Reach reach = Reach::None; ///< of a link, that at the link's own place
    bool varies = false;       ///< something beneath it may have another reach

    std::string path() const;
};

/// Walks the disk with a policy's reach at each name. It follows no link, and asks the policy only where a
/// rule lies beneath, so a large tree costs little more than listing it.
class ReachWalk {
public:
    /// For a directory, true goes into it.
    using Visitor = std::function<bool(const WalkedEntry&)>;

    ReachWalk(const PolicyView& policy, WalkProgress progress)
        : policy_(policy), progress_(std::move(progress)) {}

    /// Visits all that lies beneath the directory, the shallowest first.
    void walk(const std::string& realDirectory, const Visitor& visit);

    bool stopped() const { return stopped_; }

    /// The directories that a run may read but that could not be listed, so that anything may be in them.
    const std::vector<std::string>& unlisted() const { return unlisted_; }

private:
    bool proceeds();

    const PolicyView& policy_;
    WalkProgress progress_;
    std::size_t seen_ = 0;
    bool stopped_ = false;
    std::vector<std::string> unlisted_;
};

} // namespace grantscope
