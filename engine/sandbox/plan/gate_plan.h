#pragma once

#include "engine/sandbox/plan/graft.h"
#include "engine/sandbox/plan/mount_plan.h"

#include <tuple>

namespace grantscope {

/// A mount can refuse only a name that exists. Where a directory must take new entries but never certain
/// ones, as `.git` must not take `commondir`, the launcher serves it through a FUSE file system: the gate.
struct GatePlan {
    std::vector<std::string> roots;  ///< each has a writable mount, which is taken from the gate
    std::vector<std::string> closed; ///< nothing at or beneath these is read or changed
    std::vector<std::string> frozen; ///< nothing at or beneath these is changed
    std::vector<std::string> pinned; ///< these names are not made, removed or renamed
    /// In these, what appears from outside the run is closed, as it may be a credential's draft or backup.
    std::vector<std::string> wary;

    auto fields() { return std::tie(roots, closed, frozen, pinned, wary); }
};

/// Chooses the directories, and changes the mounts to suit.
GatePlan planGate(const Policy& policy, const std::vector<Graft>& grafts, std::vector<Mount>& mounts);

} // namespace grantscope
