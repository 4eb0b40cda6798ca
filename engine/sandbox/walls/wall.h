#pragma once

#include "engine/sandbox/plan/run_plan.h"
#include "engine/sandbox/protocol/launcher_messages.h"

namespace grantscope {

/// How a wall has the launcher put a plan in place.
struct Construction {
    protocol::Launch launch;            ///< its `argv` holds just the arguments that mount
    protocol::Attach later;             ///< once the sandbox has started, and before the command does
    std::vector<std::string> unlayered; ///< the sources of layered grafts that this wall leaves out
};

/// What a wall has made on the host for one run. Destroying it removes that.
class WallProps {
public:
    WallProps() = default;
    WallProps(const WallProps&) = delete;
    WallProps& operator=(const WallProps&) = delete;
    virtual ~WallProps() = default;
};

/// One way of holding a run to a policy. What the policy needs to know of it is in WallAbilities.
class Wall {
public:
    Wall() = default;
    Wall(const Wall&) = delete;
    Wall& operator=(const Wall&) = delete;
    virtual ~Wall() = default;

    /// What its plan is called, as a heading.
    virtual std::string_view planHeading() const = 0;
    /// If so, strace runs inside the wall too, and the policy must admit it.
    virtual bool usesBubblewrap() const = 0;
    /// If so, it can have layers and the gate too, and attach mounts during a run.
    virtual bool usesSkeleton() const { return false; }
    virtual bool isFallback() const { return false; }

    /// Before the policy is made: fits a run to what this wall can do. Throws for a request that it cannot
    /// meet.
    virtual void adapt(PolicyInputs& inputs, RunRequest& request) const = 0;

    /// Throws SetupError if this machine plainly lacks what it needs. Starting it may still fail.
    virtual void probe() const = 0;

    /// What to mount, with a notice for all that this wall cannot enforce. Throws past its limit.
    virtual MountPlan plan(const Policy& policy) const = 0;

    /// `traced`: strace will start inside the wall, before init is ready.
    virtual Construction construct(const MountPlan& plan, const std::vector<Graft>& grafts,
                                   bool traced) const = 0;

    /// Makes on the host what the run's commands need, if anything. Keep the result until the last has ended.
    virtual std::unique_ptr<WallProps> setUp(const PreparedRun& run) const = 0;

    /// What to say before the run. `cause` is why another wall could not be used, if one was tried.
    virtual std::vector<std::string> notices(const PreparedRun& run, bool traced,
                                             std::string_view cause) const = 0;

    /// Adds the part of the plan that init enforces.
    virtual void instructInit(const RunPlan& plan, protocol::Begin& order) const = 0;

    /// If not, only a trace sees refusals.
    virtual bool seesRefusals() const = 0;

    /// The wall that can do without what this failure names; none if nothing can run.
    virtual std::optional<WallKind> fallbackAfter(Failure failure) const = 0;
};

const Wall& wallOf(WallKind kind);

/// The kind that was asked for, unless the inputs have chosen another. Throws if the two cannot go together.
WallKind wallKindFor(const PolicyInputs& inputs, WallKind asked);

/// How to choose a wall that would work on this machine in spite of the failure, if there is one.
std::optional<std::string> offerOfAnotherWall(Failure failure);

/// The one that is tried first for the policy.
const Wall& wallFor(const Policy& policy);

} // namespace grantscope
