#pragma once

#include "engine/sandbox/events/operation.h"
#include "engine/sandbox/plan/gate_plan.h"
#include "engine/sandbox/plan/graft.h"
#include "engine/sandbox/plan/layer_plan.h"
#include "engine/sandbox/plan/mount_plan.h"
#include "engine/sandbox/protocol/held_messages.h"
#include "engine/sandbox/protocol/init_messages.h"

namespace grantscope {

inline auto fieldsOf(Mount& mount) {
    return std::tie(mount.kind, mount.path, mount.file);
}
inline auto fieldsOf(Listing& listing) {
    return std::tie(listing.path, listing.whole, listing.names);
}
inline auto fieldsOf(PlannedLink& link) {
    return std::tie(link.path, link.target);
}
inline auto fieldsOf(Graft& graft) {
    return std::tie(graft.kind, graft.target, graft.source, graft.layer, graft.earlier, graft.text,
                    graft.lasts);
}
inline auto fieldsOf(Cover& cover) {
    return std::tie(cover.kind, cover.path, cover.text);
}
inline auto fieldsOf(LayerPlan& plan) {
    return std::tie(plan.home, plan.store, plan.keepsWrites, plan.covers, plan.sealed);
}

} // namespace grantscope

// What passes between the supervisor and the launcher, and its child the mounter.
namespace grantscope::protocol {

/// Where the launcher works, in a mount namespace of its own. No root can lie under /dev.
constexpr const char* workshopPath = "/dev/shm";
/// The run's root.
constexpr const char* stagePath = "/dev/shm/stage";

/// What the skeleton shows beyond the host's names. The members are those of a MountPlan.
struct SkeletonLayout {
    std::vector<Listing> listings;
    std::vector<PlannedLink> aliases;
    std::vector<std::string> denied;
    std::vector<std::string> hidden;
    std::vector<std::string> madeUp;
    auto fields() { return std::tie(listings, aliases, denied, hidden, madeUp); }
};

// To the launcher. The end of its socket ends the run.

struct Launch {
    std::vector<std::string> argv; ///< Bubblewrap's, or under the Landlock wall init's
    std::vector<std::string>
        texts;                ///< the content for each --ro-bind-data in `argv`, which lacks the descriptors
    bool isolates = true;     ///< the run has its own process namespace, and so dies with its first process
    bool buildsStage = false; ///< if not, Bubblewrap mounts everything
    SkeletonLayout layout;
    GatePlan gate;
    std::vector<Mount> mounts; ///< attached before Bubblewrap starts
    LayerPlan layers;
    bool keepsMounter = false; ///< more will be attached later
    bool reportsAttempts = false;
    bool holdsRefusals = false;
    int secondsToLive = 0;      ///< a limit that holds while the supervisor is suspended; 0 for none
    int temporaryMebibytes = 0; ///< the size of each file system in memory that the launcher makes
    auto fields() {
        return std::tie(argv, texts, isolates, buildsStage, layout, gate, mounts, layers, keepsMounter,
                        reportsAttempts, holdsRefusals, secondsToLive, temporaryMebibytes);
    }
};

/// Answers Held.
struct Release {
    int id = 0;
    bool admitted = false; ///< it is now mounted, or listed
    auto fields() { return std::tie(id, admitted); }
};

/// Adds to what the skeleton shows.
struct Widen {
    SkeletonLayout layout;
    auto fields() { return std::tie(layout); }
};

using ToLauncher = std::variant<Launch, Release, Widen, HoldBackAtTheEnd>;

// From the launcher.

struct Attempted {
    Operation operation = Operation::Read;
    int error = 0; ///< 0 for a listing that left names out
    int pid = 0;
    std::string program;
    std::string path;
    std::vector<std::string> startedBy; ///< the programs above it, outermost first; not for a lookup
    bool makesFile = false;             ///< what it would create is no directory
    auto fields() { return std::tie(operation, error, pid, program, path, startedBy, makesFile); }
};

/// The attempt waits for a Release of the same id.
struct Held {
    int id = 0;
    Attempted attempt;
    auto fields() { return std::tie(id, attempt); }
};

/// It waits no longer, since its process has been asked to end.
struct Abandoned {
    int id = 0;
    auto fields() { return std::tie(id); }
};

/// The skeleton outlived the command, so a failure of the command's is its own.
struct ServedToTheEnd {};

using FromLauncher = std::variant<Failed, Attempted, Held, Abandoned, ServedToTheEnd, HeldBack>;

// To the mounter, which adds to a sandbox that has started.

/// Answered with Attached of the same id.
struct Attach {
    int id = 0; ///< 0 for the rest of the first plan, and -1 for masks that have come off
    std::vector<Mount> mounts;
    std::vector<Graft> grafts;
    std::vector<Mount> masksOnTop; ///< those that a graft would cover
    std::vector<Mount>
        beneathCovers; ///< each goes into a directory as it was before a later mount covered it
    auto fields() { return std::tie(id, mounts, grafts, masksOnTop, beneathCovers); }
};

/// Work for the time in which Bubblewrap starts. It changes nothing in the run, and is not answered.
struct Prepare {
    std::vector<Mount> mounts;
    std::vector<Graft> grafts;
    auto fields() { return std::tie(mounts, grafts); }
};

using ToMounter = std::variant<Attach, Prepare>;

struct Attached {
    int id = 0;
    std::vector<std::string> unlayered; ///< the sources of layered grafts that had to be left out
    std::string problem;                ///< empty if it worked
    Failure failure = Failure::Other;
    bool losesWrites = false; ///< layers that were to be kept are in memory
    auto fields() { return std::tie(id, unlayered, problem, failure, losesWrites); }
};

using FromMounter = std::variant<Attached>;

} // namespace grantscope::protocol
