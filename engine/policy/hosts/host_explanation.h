#pragma once

#include "engine/policy/hosts/host_rules.h"
#include "engine/policy/policy_view.h"

namespace grantscope {

/// A ruling on a host, with its explanation. It holds copies, so it may outlive the policy.
struct HostDecision {
    Endpoint endpoint;
    Reason reason = Reason::Unlisted;
    std::string message;
    std::optional<HostRule> rule;
    std::optional<std::string> suggestion; ///< the narrowest entry of allow_hosts that would admit it

    Verdict verdict() const { return verdictOf(reason); }
};

/// It looks nothing up. With an address in the endpoint, it explains what the proxy made of that.
HostDecision decideHost(const PolicyView& policy, const Endpoint& endpoint);

/// Why keeping this entry of allow_hosts would allow nothing, if so.
std::optional<std::string> hostObstacle(const PolicyView& policy, std::string_view entry);

/// `--allow-host example.com`
std::string hostFlag(std::string_view entry);

/// Such as `example.com, localhost:5432; never *.ads.example.com:*`. Empty if no host is allowed.
std::string summaryOfHosts(const HostRules& hosts);

/// Said wherever a host is about to be allowed.
constexpr std::string_view hostWarning = "An allowed host is a way out for whatever a run can read.";

} // namespace grantscope
