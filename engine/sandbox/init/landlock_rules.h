#pragma once

#include "engine/sandbox/protocol/init_messages.h"

namespace grantscope {

/// Inside namespaces: of the sockets bound outside the run, leaves it only these, where the kernel can.
void guardSockets(const std::vector<std::string>& sockets);

/// The Landlock wall. Init makes it and stays outside, where no process of the run can signal or trace it.
class LandlockRules {
public:
    /// `terminal` is the run's own, or -1.
    LandlockRules(const protocol::Begin& order, int terminal);

    /// Confines the calling process for good, and takes root's capabilities from it. Throws if it cannot.
    void enter() const;

private:
    Descriptor ruleset_;
};

} // namespace grantscope
