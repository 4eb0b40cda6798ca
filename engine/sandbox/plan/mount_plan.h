#pragma once

#include "engine/base/files.h"

#include <string>
#include <vector>

namespace grantscope {

class Policy;

enum class MountKind {
    ReadOnly, ///< the host's path
    Writable,
    Layered,   ///< the host's path under a private layer, which takes every write
    Mask,      ///< the skeleton's node over a path that is refused
    Split,     ///< the skeleton's directory over one whose entries are admitted one by one
    Temporary, ///< an empty file system of the run's own
};

std::string_view nameOf(MountKind kind);

/// A host path appears at the same place inside a run, so one path is both source and target.
struct Mount {
    MountKind kind = MountKind::ReadOnly;
    std::string path;
    FileKind file = FileKind::Directory;
};

struct PlannedLink {
    std::string path;
    std::string target;
};

/// A directory that the skeleton serves and that may be listed.
struct Listing {
    std::string path;
    bool whole = false;             ///< split, so every entry shows
    std::vector<std::string> names; ///< otherwise, just these
};

struct PlanNotice {
    enum class Kind { Masked, Unenforced, LaterMatches, MatchesNothing, Other };

    Kind kind = Kind::Other;
    std::string path;
    bool routine = false; ///< it comes from a built-in rule and would be said before every run
    std::string message;
};

struct MountPlan {
    std::vector<Mount> mounts; ///< parents first
    std::vector<Listing> listings;
    std::vector<PlannedLink> aliases; ///< links that the host does not have
    std::vector<PlannedLink> links;   ///< host links in the skeleton, for a sandbox that has none
    std::vector<std::string> denied;  ///< links at or under these cannot be read
    std::vector<std::string> hidden;  ///< these look absent
    std::vector<std::string> madeUp; ///< directories that the host does not have, for layers to be mounted on
    std::vector<PlannedLink> devices; ///< in the run's own /dev: each name, with the machine's device
    std::vector<PlanNotice> notices;
};

/// A pure function of the policy and the host's tree. Every mount follows from RuleTree::judge.
/// Throws if the policy has obstacles.
MountPlan planMounts(const Policy& policy);

} // namespace grantscope
