#pragma once

#include "engine/sandbox/held/baseline.h"
#include "engine/sandbox/plan/run_plan.h"
#include "engine/sandbox/protocol/held_messages.h"

namespace grantscope {

/// Sees to it, for one command, that what it writes to files that run later waits to be accepted.
class RunWatch {
public:
    /// `usesSkeleton`: layers and the gate can be had, and a mask that comes off is put back.
    RunWatch(const PreparedRun& run, bool usesSkeleton);
    RunWatch(const RunWatch&) = delete;
    RunWatch& operator=(const RunWatch&) = delete;
    /// Finishes, if that is still to do.
    ~RunWatch();

    /// The layers, to go beneath every other graft.
    const std::vector<Graft>& grafts() const { return grafts_; }
    /// Whether one of the grafts covers this mount, which must then be attached again.
    bool isCovered(const Mount& mount) const;

    /// Before the command begins: notes what is there. Gives the launcher's order. Throws if the command must
    /// not begin.
    protocol::HoldBackAtTheEnd begin();
    /// Takes its own layers out of those that could not be mounted.
    void noteMounted(std::vector<std::string>& unlayered);
    /// Watches what a grant during the run has made writable.
    void widen(const Policy& wider);

    /// Once the command's processes have ended. Without the launcher's report it does the launcher's work.
    /// Gives what to tell the operator.
    std::vector<std::string> finish(const std::optional<protocol::HeldBack>& report);

private:
    void planLayers();
    WatchScope scopeUnder(const Policy& policy) const;
    void extend(Baseline& baseline, const Policy& policy, bool isFirst) const;

    const PreparedRun& run_;
    bool usesSkeleton_;
    Baseline baseline_; ///< just its folder, layers and lent directories; the journal has the rest
    std::vector<Graft> grafts_;
    protocol::HoldBackAtTheEnd journal_;
};

} // namespace grantscope
