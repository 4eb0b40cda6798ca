#include "engine/policy/hosts/host_address.h"
#include "engine/policy/hosts/indexed_host_rules.h"
#include "engine/review/ceiling/beyond_ceiling.h"

#include <algorithm>
#include <fmt/format.h>
#include <set>

namespace grantscope {
namespace {

// A verdict changes only where a rule begins. So each name is tried, and for each wildcard one name that no
// narrower rule has. A wildcard of ours leaves out private addresses, so one of those is tried too.
std::vector<std::string> hostsThatStandForAll(const HostRules& given, const HostRules& ceiling) {
    std::set<std::string> written;
    for (const HostRules* hosts : {&given, &ceiling})
        for (const HostRule& rule : hosts->rules)
            written.insert(isLocalhost(rule.pattern.host) ? "localhost" : rule.pattern.host);
    const auto unwritten = [&written](const auto& numbered) {
        int number = 0;
        while (written.contains(numbered(number)) || written.contains("*." + numbered(number)))
            ++number;
        return numbered(number);
    };
    const auto nameBeneath = [&unwritten](std::string_view suffix) {
        return unwritten([suffix](int number) {
            return fmt::format("example{}{}", number == 0 ? "" : std::to_string(number), suffix);
        });
    };
    std::vector<std::string> names{nameBeneath(".invalid")};
    for (const std::string& host : written)
        if (host != "*")
            names.push_back(host.starts_with('*') ? nameBeneath(host.substr(1)) : host);
    names.emplace_back("localhost");
    names.push_back(
        unwritten([](int number) { return fmt::format("10.0.{}.{}", number / 250, 1 + number % 250); }));
    return names;
}

// Those that a rule names, and one that none does. The web's come first, as the likeliest to matter.
std::vector<int> portsThatStandForAll(const std::string& name, const IndexedHostRules& given,
                                      const IndexedHostRules& ceiling) {
    std::set<int> named;
    for (const IndexedHostRules* hosts : {&given, &ceiling})
        for (const int written : hosts->portsFor(name))
            std::ranges::copy(HostPattern{name, written}.ports(), std::inserter(named, named.end()));
    int other = 8080;
    while (named.contains(other))
        ++other;
    std::vector<int> ports{443, 80};
    ports.insert(ports.end(), named.begin(), named.end());
    ports.push_back(other);
    return ports;
}

CitedRule citationOf(const HostRule& rule, SourceLines& lines) {
    const RootList list = rule.kind == HostRule::Kind::Deny ? RootList::DenyHost : RootList::AllowHost;
    return {std::string(nameOf(rule.kind)), rule.written,
            rule.line != 0 ? Place{rule.source, rule.line}
                           : lines.placeOfEntry(rule.source, list, rule.written)};
}

CitedRule citationOfOpenNetwork(const Inspected& subject) {
    CitedRule cited{"open network", "*"};
    if (const ForeignPolicyPtr other = subject.otherSettings()) {
        const auto flaw = std::ranges::find(other->flaws(), true, &Flaw::showsInHosts);
        cited.place = flaw != other->flaws().end() ? flaw->place : Place{other->userFile()};
    }
    return cited;
}

} // namespace

bool limitsHosts(const Ceiling& ceiling) {
    return std::ranges::any_of(ceiling.restrictions, [](const Restriction& restriction) {
        return restriction.layer.hasAllowedHosts ||
               std::ranges::count(restriction.layer.others, RootList::DenyHost, &LayerEntry::list) > 0;
    });
}

Excess hostsBeyond(const Inspected& subject, const Ceiling& ceiling, SourceLines& lines) {
    const PolicyViewPtr view = subject.view();
    const HostRules limits =
        collectHostRules({.machine = view->machine(), .restrictions = ceiling.restrictions});
    IndexedHostRules given(view->hosts());
    IndexedHostRules allowed(limits);
    Excess excess;
    std::set<std::pair<std::string, std::string>> givers;
    std::set<std::string> refusers;
    for (const std::string& name : hostsThatStandForAll(view->hosts(), limits))
        for (const int port : portsThatStandForAll(name, given, allowed)) {
            const HostRuling opening = given.judge(name, port);
            const HostRuling refusal = allowed.judge(name, port);
            if (!opening.admitted() ||
                (refusal.reason != Reason::Denied && refusal.reason != Reason::Restricted))
                continue;
            const std::string key(keyOf(RootList::AllowHost));
            Witness witness{.kind = Witness::Kind::Host,
                            .subject = Endpoint{name, port}.text(),
                            .rule = opening.rule != nullptr ? citationOf(*opening.rule, lines)
                                                            : citationOfOpenNetwork(subject),
                            .boundRule =
                                refusal.rule != nullptr
                                    ? citationOf(*refusal.rule, lines)
                                    : CitedRule{"limit", key, lines.placeOfKey(ceiling.source, key)}};
            const bool isNewGiver = givers.emplace(witness.rule.place.file, witness.rule.text).second;
            if (refusers.insert(witness.boundRule.text).second || isNewGiver)
                excess.witnesses.push_back(std::move(witness));
        }
    return excess;
}

} // namespace grantscope
