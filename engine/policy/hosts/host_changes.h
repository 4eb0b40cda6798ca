#pragma once

#include "engine/policy/hosts/host_rules.h"

namespace grantscope {

/// The verdict changes for what the pattern matches.
struct HostChange {
    HostPattern pattern;
    Verdict before = Verdict::Refused;
    Verdict after = Verdict::Refused;
    std::vector<std::string> except; ///< narrower patterns that do not follow

    bool gains() const { return after < before; }
    /// Such as `refused -> admitted, except a.example.com`.
    std::string words() const;
};

/// By effect, from asking both. Wider patterns come first.
std::vector<HostChange> compareHosts(const HostRules& before, const HostRules& after);

} // namespace grantscope
