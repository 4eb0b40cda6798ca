#include "engine/review/host_lint.h"

#include "engine/policy/hosts/host_address.h"
#include "engine/policy/hosts/host_rules.h"

#include <algorithm>
#include <fmt/format.h>

namespace grantscope {
namespace {

struct HostFlaw {
    std::string check;
    std::string message;
};

std::optional<HostFlaw> flawOfAllowedHost(const PolicyView& policy, const HostRule& rule) {
    const HostRules& hosts = policy.hosts();
    const HostPattern& pattern = rule.pattern;
    const auto named = [&policy](const HostRule& other) {
        return fmt::format("{} ({})", other.written, policy.machine().abbreviate(other.source));
    };
    if (hosts.offline)
        return HostFlaw{"cancelled", "It allows nothing here, because the Landlock wall gives no network."};
    const bool isPrivate = isLocalhost(pattern.host) || isPrivateAddress(pattern.host);
    for (const HostRule& other : hosts.rules)
        if (other.kind == HostRule::Kind::Deny && other.pattern.covers(pattern))
            return HostFlaw{"cancelled",
                            fmt::format("It allows nothing, because {} denies it.", named(other))};
    for (const HostRule& other : hosts.rules)
        if (other.kind == HostRule::Kind::Allow && other.pattern.covers(pattern) &&
            (&other < &rule || !pattern.covers(other.pattern)) && !(isPrivate && other.pattern.isWildcard()))
            return HostFlaw{"shadowed", fmt::format("{} allows all of it already.", named(other))};
    if (pattern.isWildcard() && std::ranges::count(pattern.host, '.') < 2)
        return HostFlaw{"way-out", "Anyone can have a host that this matches, so a run can send whatever it "
                                   "reads to anyone. Name the hosts that it needs."};
    if (isLocalhost(pattern.host) && pattern.port == HostPattern::everyPort)
        return HostFlaw{"way-out",
                        "It opens every service of this machine to a tool that asks the proxy, and "
                        "carries no port to others. Name the ports, as in localhost:5432."};
    if (isAddressInRange(pattern.host, "169.254.0.0/16"))
        return HostFlaw{"way-out",
                        "On a cloud machine, a service at such an address hands out its credentials."};
    return std::nullopt;
}

} // namespace

std::vector<Finding> lintHosts(const PolicyView& policy) {
    std::vector<Finding> findings;
    for (const HostRule& rule : policy.hosts().rules)
        if (const auto flaw =
                rule.kind == HostRule::Kind::Allow ? flawOfAllowedHost(policy, rule) : std::nullopt)
            findings.push_back({Severity::Warning, flaw->check, rule.written, rule.source, flaw->message,
                                LayerEntry{RootList::AllowHost, rule.written, rule.note}});
    return findings;
}

} // namespace grantscope
