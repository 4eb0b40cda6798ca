#pragma once

#include "engine/sandbox/protocol/init_messages.h"

namespace grantscope {

/// Inside namespaces: lets the run connect to the host's sockets only under these roots, where the kernel
/// can.
void guardSockets(const std::vector<std::string>& writableRoots);

/// The Landlock wall. Init makes it and stays outside, where no process of the run can signal or trace it.
class LandlockRules {
public:
    /// `terminal` is the run's own, or -1.
    LandlockRules(const std::vector<protocol::LandlockRoot>& roots, int terminal);

    /// Confines the calling process for good, and takes root's capabilities from it. Throws if it cannot.
    void enter() const;

private:
    Descriptor ruleset_;
};

} // namespace grantscope
