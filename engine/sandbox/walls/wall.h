#pragma once

#include "engine/sandbox/plan/run_request.h"
#include "engine/sandbox/protocol/launcher_messages.h"

namespace grantscope {

/// How a wall has the launcher put a plan in place.
struct Construction {
    protocol::Launch launch;            ///< its `argv` holds just the arguments that mount
    protocol::Attach later;             ///< once the sandbox has started, and before the command does
    std::vector<std::string> unlayered; ///< the sources of layered grafts that this wall leaves out
};

/// One way of holding a run to a policy.
class Wall {
public:
    Wall() = default;
    Wall(const Wall&) = delete;
    Wall& operator=(const Wall&) = delete;
    virtual ~Wall() = default;

    /// Throws SetupError if this machine plainly lacks what it needs. Starting it may still fail.
    virtual void probe() const = 0;

    /// What to mount, with a notice for all that this wall cannot enforce. Throws past its limit.
    virtual MountPlan plan(const Policy& policy) const = 0;

    /// `traced`: strace will start inside the wall, before init is ready.
    virtual Construction construct(const MountPlan& plan, const std::vector<Graft>& grafts,
                                   bool traced) const = 0;

    /// If not, only a trace sees refusals.
    virtual bool seesRefusals() const = 0;

    /// The wall that can do without what this failure names; none if nothing can run.
    virtual std::optional<WallKind> fallbackAfter(Failure failure) const = 0;
};

const Wall& wallOf(WallKind kind);

/// The one that is tried first for the policy.
const Wall& wallFor(const Policy& policy);

} // namespace grantscope
