#include "engine/policy/hosts/host_explanation.h"

#include "engine/base/text.h"
#include "engine/policy/hosts/host_address.h"

#include <fmt/format.h>
#include <set>

namespace grantscope {
namespace {

std::string hostMessage(const PolicyView& policy, const Endpoint& endpoint, const HostRuling& ruling) {
    const std::string rule =
        ruling.rule != nullptr
            ? fmt::format("{} ({})", ruling.rule->written, policy.machine().abbreviate(ruling.rule->source))
            : std::string();
    switch (ruling.reason) {
    case Reason::Grant:
        return ruling.rule != nullptr ? fmt::format("It is allowed by {}.", rule)
                                      : "The network is open, so every host is allowed.";
    case Reason::Denied:
        return fmt::format("It is denied by {}, which beats every allowed host.", rule);
    case Reason::Restricted:
        return fmt::format("The restrict file {} does not list it.",
                           policy.machine().abbreviate(ruling.restrictFile));
    case Reason::PrivateAddress:
        return fmt::format("The name is allowed, but it leads to {}, which is on this machine or a private "
                           "network. Such an address must be allowed itself.",
                           endpoint.address);
    case Reason::Offline:
        return "The Landlock wall gives no network, whatever is allowed.";
    case Reason::Asks:
        return "No rule lists it, so the program asks you.";
    default:
        if (isLocalhost(endpoint.host))
            return "A run has a loopback of its own, and no rule carries this port of the machine's into it.";
        return isPrivateAddress(endpoint.host) ? "No rule names this address, and no * matches a private one."
                                               : "No rule allows this host on this port.";
    }
}

std::string listOfPatterns(const std::vector<HostRule>& rules) {
    std::set<std::string> texts;
    for (const HostRule& rule : rules)
        texts.insert(rule.pattern.text());
    return joinText({texts.begin(), texts.end()}, ", ");
}

} // namespace

HostDecision decideHost(const PolicyView& policy, const Endpoint& endpoint) {
    // An endpoint keeps its address only where the proxy would not dial it.
    const HostRuling ruling = policy.hosts().judge(endpoint, !endpoint.address.empty());
    HostDecision decision{endpoint, ruling.reason, hostMessage(policy, endpoint, ruling)};
    if (ruling.rule != nullptr)
        decision.rule = *ruling.rule;
    if (ruling.reason == Reason::Unlisted)
        decision.suggestion = HostPattern::naming(endpoint).text();
    else if (ruling.reason == Reason::PrivateAddress)
        decision.suggestion = HostPattern::naming({endpoint.address, endpoint.port}).text();
    return decision;
}

std::optional<std::string> hostObstacle(const PolicyView& policy, std::string_view entry) {
    const HostPattern pattern = HostPattern::parse(entry);
    const HostRuling ruling = policy.hosts().judge({pattern.host, pattern.port});
    if (ruling.reason != Reason::Denied)
        return std::nullopt;
    return fmt::format("{} is denied by {} ({})", pattern.text(), ruling.rule->written,
                       policy.machine().abbreviate(ruling.rule->source));
}

std::string hostFlag(std::string_view entry) {
    return "--allow-host " + shellQuote(entry);
}

std::string summaryOfHosts(const HostRules& hosts) {
    const std::string allowed =
        hosts.unlisted == Reason::Grant ? "every host" : listOfPatterns(hosts.allowedHosts());
    const std::string denied = listOfPatterns(hosts.rulesOf(HostRule::Kind::Deny));
    return allowed.empty() || denied.empty() ? allowed : allowed + "; never " + denied;
}

} // namespace grantscope
