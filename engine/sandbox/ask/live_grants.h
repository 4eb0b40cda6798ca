#pragma once

#include "engine/sandbox/plan/run_plan.h"
#include "engine/sandbox/protocol/launcher_messages.h"

#include <map>
#include <set>

namespace grantscope {

/// Plans the mounts that widen a sandbox which is running.
///
/// Mounts cannot be attached all at once, so a directory with a mask to follow would lie open for a moment.
/// Here no mount ever needs another on top of it: a directory that holds anything of other standing stays
/// the skeleton's, and its entries are mounted one by one.
class LiveGrants {
public:
    explicit LiveGrants(const PreparedRun& run);

    struct Change {
        protocol::Attach attach;
        protocol::SkeletonLayout layout;
    };

    const PolicyPtr& policy() const { return policy_; }

    /// Throws, and changes nothing, if the policy would then be one that cannot be enforced.
    void grant(const std::vector<std::string>& paths, Access access, Change& change);

    /// For an entry of allow_hosts. It needs no mount.
    void allowHost(const std::string& entry);

    /// Whether a grant made here admits it.
    bool admits(const std::string& path, Access access) const;

    /// Lets an admitted attempt through when it is made again. False if no mount can.
    bool reach(const std::string& path, Access access, Change& change);

private:
    void mountAdmitted(const std::string& path, Change& change);
    Mount mountOf(const std::string& path) const;
    std::optional<std::string> coverOf(const std::string& path) const;

    PolicyPtr policy_;
    std::vector<std::string> granted_;
    std::map<std::string, MountKind>
        fixed_; ///< the first plan's mounts of the host, which look after their own insides
    std::set<std::string> crowded_; ///< directories with a mount beneath them
    std::set<std::string> denied_;
    std::map<std::string, MountKind> attached_;
};

} // namespace grantscope
