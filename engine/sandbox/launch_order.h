#pragma once

#include "engine/sandbox/walls/mount_plan.h"

namespace grantscope {

/// Where the launcher builds the run's root, in a mount namespace of its own. No root can lie under /dev.
constexpr std::string_view stagePath = "/dev/shm";

/// What the launcher is to do.
struct LaunchOrder {
    bool withSkeleton = true;
    bool reportsEvents = true;
    std::vector<std::string> bubblewrap; ///< its whole argv
    MountPlan plan;                      ///< without links and notices

    std::string encode() const;
    static LaunchOrder decode(std::string_view bytes);
};

} // namespace grantscope
