#pragma once

#include "engine/base/descriptor.h"
#include "engine/sandbox/protocol/init_messages.h"

#include <optional>

namespace grantscope {

/// Has init hear of a few rare system calls of the run: those that explain a failure, and those that a filter
/// cannot judge by itself. Where the kernel gives no listener, as inside some other sandboxes, it hears
/// nothing.
class CallListener {
public:
    /// For the calling process and all that it starts. `outsiders` are processes above the run.
    void start(const std::vector<int>& outsiders);

    /// If so, no 32-bit program makes a socket of a rare family, whatever the filter of calls allows.
    bool makesOldSockets() const { return makesOldSockets_; }

    int descriptor() const { return listener_.get(); }

    /// Answers one call. Gives what the supervisor should know of it.
    std::optional<protocol::FromInit> serve() const;

private:
    Descriptor listener_;
    bool makesOldSockets_ = false;
};

} // namespace grantscope
