#pragma once

#include "engine/base/tree_walk.h"
#include "engine/policy/policy_view.h"

#include <functional>

namespace grantscope {

struct WalkedEntry {
    const TreeEntry& entry;    ///< its path is real
    Reach reach = Reach::None; ///< of a link, that at the link's own place
    bool varies = false;       ///< something beneath it may have another reach

    std::string path() const { return entry.path(); }
};

/// Walks the disk with a policy's reach at each name. It follows no link, and asks the policy only where a
/// rule lies beneath, so a large tree costs little more than listing it.
class ReachWalk {
public:
    /// For a directory, true goes into it.
    using Visitor = std::function<bool(const WalkedEntry&)>;

    ReachWalk(const PolicyView& policy, WalkProgress progress)
        : policy_(policy), walk_(std::move(progress)) {}

    /// Visits all that lies beneath the directory, the shallowest first.
    void walk(const std::string& realDirectory, const Visitor& visit);

    bool stopped() const { return walk_.stopped(); }

    const std::vector<Gap>& gaps() const { return walk_.gaps(); }

private:
    const PolicyView& policy_;
    TreeWalk walk_;
};

} // namespace grantscope
