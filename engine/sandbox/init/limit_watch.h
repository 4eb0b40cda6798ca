#pragma once

#include "engine/policy/vocabulary.h"
#include "engine/sandbox/protocol/init_messages.h"

#include <chrono>
#include <optional>

namespace grantscope {

/// Holds a run to its limits, by the kernel's means where there are any and by looking ten times a second.
///
/// The kernel's bound on processes lies a little above the limit, so that a run is ended with the cause named
/// before its forks fail with none. That bound does not hold for root, which has only the watch. Without
/// namespaces the temporary directory is the host's, so only the watch bounds that too.
class LimitWatch {
public:
    LimitWatch(const protocol::Begin& order, WallChoice wall);

    /// Sets the kernel's bound for this process and all that it starts from now on.
    void boundProcesses() const;

    int millisecondsToNextLook() const;

    /// A limit that the run has newly reached. Unless `atOnce`, it looks only if a look is due.
    std::optional<protocol::ReachedLimit> look(bool atOnce);

private:
    struct Place {
        std::string path;
        Descriptor directory;
        long long usedAtStart = 0; ///< bytes, of its whole file system
    };

    long tasksOfTheMachine() const;
    bool isFull(const Place& place) const;

    RunLimits limits_;
    bool hasNamespaces_;
    Descriptor load_;
    std::vector<Place> places_;
    std::chrono::steady_clock::time_point nextLook_;
};

} // namespace grantscope
