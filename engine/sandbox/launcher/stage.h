#pragma once

#include "engine/base/descriptor.h"
#include "engine/sandbox/walls/mount_plan.h"

namespace grantscope {

struct SkeletonMount {
    Descriptor device; ///< /dev/fuse, to be served
    Descriptor root;   ///< not attached anywhere yet
};

/// Enters a new user and mount namespace and makes the skeleton's mount. Nothing of it can outlive the
/// process.
SkeletonMount mountSkeletonPrivately();

/// Attaches the skeleton at stagePath and the plan's mounts on it. Another process must be serving it.
void buildStage(const Descriptor& skeletonRoot, const MountPlan& plan);

} // namespace grantscope
