#pragma once

#include "engine/base/descriptor.h"
#include "engine/sandbox/launcher/layer.h"
#include "engine/sandbox/plan/mount_plan.h"

#include <map>
#include <set>

namespace grantscope {

struct FuseMount {
    Descriptor device; ///< /dev/fuse, to be served
    Descriptor root;   ///< not attached anywhere yet
};

/// Enters a new user and mount namespace and makes the skeleton's mount. Nothing of it can outlive the
/// process. Throws SetupError.
FuseMount mountSkeletonPrivately();

/// One more, in those namespaces.
FuseMount mountFuse();

/// The run's root: the skeleton at stagePath, with mounts on it. Bubblewrap's copy of it follows the
/// original, so a mount that is attached later appears in the run too.
class Stage {
public:
    /// Another process must be serving the skeleton.
    Stage(Descriptor skeleton, LayerPlan layers, int temporaryMebibytes);

    /// The writable mounts at these paths are then taken from the gate, which must be served too.
    void useGate(Descriptor gate, const std::vector<std::string>& roots);

    /// Does ahead of time all of `attach` that does not show in the run. What fails here is tried again
    /// there.
    void prepare(const std::vector<Mount>& mounts, const std::vector<Graft>& grafts);

    void attach(const Mount& mount);

    /// As attach, but keeps a way to what it covers, in which a process may have its current directory.
    void cover(const Mount& mount);
    /// Into its parent directory as it was before `cover`.
    void attachBeneathCover(const Mount& mount);

    /// False for a layered graft where no overlay can be mounted.
    bool attach(const Graft& graft);

    bool losesWrites() const { return layers_.losesWrites(); }

private:
    void makeWayFor(const std::string& path, bool isDirectory, bool isLayer);
    void closeRefusedPathsIn(const std::string& source, const std::string& target);
    Descriptor treeFor(const Mount& mount);
    Descriptor overlayFor(const Graft& graft);

    Descriptor machine_;
    Descriptor bareSkeleton_;   ///< nothing is mounted on it, so every node can be taken for a mask
    std::string temporarySize_; ///< as a mount option
    Descriptor root_;
    Descriptor gate_;
    std::map<std::string, std::string> inGate_; ///< where each of its roots lies in it
    std::map<std::string, Descriptor> covered_;
    std::map<std::pair<MountKind, std::string>, Descriptor> preparedTrees_;
    std::map<std::string, Descriptor> preparedOverlays_; ///< by target
    std::set<std::string> attachedBeneath_;
    bool hasOwnTemp_ = false;
    Layers layers_;
    std::map<std::string, bool>
        layeredAt_; ///< each layer, and each other mount beneath one: whether it is a layer
};

} // namespace grantscope
