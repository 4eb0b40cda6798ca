#include "engine/policy/hosts/host_rules.h"

#include "engine/base/error.h"
#include "engine/policy/hosts/host_address.h"
#include "engine/policy/hosts/host_index.h"
#include "engine/policy/inputs.h"

#include <algorithm>
#include <fmt/format.h>
#include <set>

namespace grantscope {
namespace {

bool isPrivateHost(std::string_view host) {
    return isLocalhost(host) || isPrivateAddress(host);
}

// `exactly` leaves wildcards out. `source`, if given, is the one file to look in.
const HostRule* firstHostRule(const HostRules& hosts, HostRule::Kind kind, std::string_view host, int port,
                              bool exactly, std::string_view source = {}) {
    for (const HostRule& rule : hosts.rules)
        if (rule.kind == kind && (source.empty() || rule.source == source) &&
            !(exactly && rule.pattern.isWildcard()) && rule.pattern.matches(host, port))
            return &rule;
    return nullptr;
}

HostRuling judgeOneHost(const HostRules& hosts, std::string_view host, int port, bool exactly) {
    if (const HostRule* denial = firstHostRule(hosts, HostRule::Kind::Deny, host, port, false))
        return {Reason::Denied, denial};
    for (const std::string& file : hosts.restrictFiles)
        if (firstHostRule(hosts, HostRule::Kind::Ceiling, host, port, exactly, file) == nullptr)
            return {Reason::Restricted, nullptr, file};
    const HostRule* allowance = firstHostRule(hosts, HostRule::Kind::Allow, host, port, exactly);
    return {allowance != nullptr ? Reason::Grant : hosts.unlisted, allowance};
}

std::vector<HostRule> cutToCeilings(const std::vector<HostRule>& allowed, const HostRules& hosts,
                                    const std::string& file) {
    std::vector<HostRule> cut;
    for (const HostRule& rule : allowed) {
        for (const HostRule& ceiling : hosts.rules) {
            if (ceiling.kind != HostRule::Kind::Ceiling || ceiling.source != file)
                continue;
            const std::optional<HostPattern> shared = rule.pattern.sharedWith(ceiling.pattern);
            const bool byWildcard = rule.pattern.isWildcard() || ceiling.pattern.isWildcard();
            if (shared && !(byWildcard && isPrivateHost(shared->host)))
                cut.emplace_back(rule).pattern = *shared;
        }
    }
    return cut;
}

void addHostRules(const Layer& layer, HostRule::Kind kindOfAllowance, std::vector<HostRule>& rules) {
    for (const LayerEntry& entry : layer.others) {
        const bool denies = entry.list == RootList::DenyHost;
        if (!denies && entry.list != RootList::AllowHost)
            continue;
        HostPattern pattern = HostPattern::parse(entry.path);
        if (denies && pattern.port == HostPattern::webPorts)
            pattern.port = HostPattern::everyPort;
        rules.push_back(
            {denies ? HostRule::Kind::Deny : kindOfAllowance, pattern, layer.source, entry.note, entry.path});
    }
}

} // namespace

std::string_view nameOf(HostRule::Kind kind) {
    switch (kind) {
    case HostRule::Kind::Allow:
        return "allow host";
    case HostRule::Kind::Deny:
        return "deny host";
    case HostRule::Kind::Ceiling:
        return "host ceiling";
    }
    return {};
}

HostRuling HostRules::judge(const Endpoint& endpoint, bool isOwnAddress) const {
    if (offline)
        return {Reason::Offline};
    const auto mustBeNamed = [this](std::string_view host) {
        return guardsPrivateAddresses && isPrivateHost(host);
    };
    const HostRuling byName = judgeOneHost(*this, endpoint.host, endpoint.port, mustBeNamed(endpoint.host));
    if (!byName.admitted() || endpoint.address.empty())
        return byName;
    const HostRuling byAddress = judgeOneHost(*this, endpoint.address, endpoint.port, true);
    if (byAddress.reason == Reason::Denied)
        return byAddress;
    if (byAddress.admitted() || !(isOwnAddress || mustBeNamed(endpoint.address)))
        return byName;
    return byAddress.reason == Reason::Restricted ? byAddress : HostRuling{Reason::PrivateAddress};
}

std::vector<HostRule> HostRules::rulesOf(HostRule::Kind kind) const {
    std::vector<HostRule> found;
    std::ranges::copy_if(rules, std::back_inserter(found),
                         [kind](const HostRule& rule) { return rule.kind == kind; });
    return found;
}

std::vector<HostRule> HostRules::allowedHosts() const {
    if (offline)
        return {};
    std::vector<HostRule> candidates = rulesOf(HostRule::Kind::Allow);
    for (const std::string& file : restrictFiles)
        candidates = cutToCeilings(candidates, *this, file);
    const auto supersedes = [this](const HostRule& outer, const HostRule& inner) {
        return outer.pattern.covers(inner.pattern) &&
               !(guardsPrivateAddresses && outer.pattern.isWildcard() && isPrivateHost(inner.pattern.host));
    };
    HostIndex denials;
    for (const HostRule& rule : rulesOf(HostRule::Kind::Deny))
        denials.add(rule.pattern);
    HostIndex index;
    for (const HostRule& rule : candidates)
        index.add(rule.pattern);
    std::vector<HostRule> allowed;
    for (std::size_t number = 0; number < candidates.size(); ++number) {
        const HostRule& rule = candidates[number];
        // Of two rules that say the same, the first counts.
        const auto wins = [&](std::size_t other) {
            return supersedes(candidates[other], rule) &&
                   (other < number || !supersedes(rule, candidates[other]));
        };
        if (denials.covering(rule.pattern).empty() &&
            std::ranges::none_of(index.covering(rule.pattern), wins))
            allowed.push_back(rule);
    }
    return allowed;
}

std::vector<int> HostRules::carriedPorts() const {
    std::set<int> ports;
    for (const HostRule& rule : rules)
        if (isLocalhost(rule.pattern.host))
            for (const int port : rule.pattern.ports())
                if (judge({"localhost", port}).admitted())
                    ports.insert(port);
    return {ports.begin(), ports.end()};
}

HostRules collectHostRules(const PolicyInputs& inputs) {
    HostRules hosts{.offline = !inputs.abilities().carriesHosts};
    for (const Layer& layer : inputs.layers)
        addHostRules(layer, HostRule::Kind::Allow, hosts.rules);
    for (const Restriction& restriction : inputs.restrictions) {
        addHostRules(restriction.layer, HostRule::Kind::Ceiling, hosts.rules);
        if (restriction.layer.hasAllowedHosts)
            hosts.restrictFiles.push_back(restriction.layer.source);
    }
    if (hosts.rules.size() > hostRuleLimit)
        throw Error(
            fmt::format("the policy lists {} hosts, and the limit is {}; *.example.com stands for many",
                        hosts.rules.size(), hostRuleLimit));
    if (hosts.carriedPorts().size() > carriedPortLimit)
        throw Error(fmt::format("the policy allows more than {} ports of localhost", carriedPortLimit));
    return hosts;
}

} // namespace grantscope
