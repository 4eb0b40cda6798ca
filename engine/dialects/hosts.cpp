#include "engine/dialects/hosts.h"

#include "engine/base/error.h"
#include "engine/policy/hosts/host_address.h"
#include "engine/policy/hosts/host_changes.h"

#include <algorithm>
#include <fmt/format.h>
#include <map>
#include <set>

namespace grantscope {
namespace {

std::string withoutPort(const HostPattern& pattern) {
    return HostPattern{pattern.host}.text();
}

Json runtimeHostList(const std::vector<HostRule>& rules, bool allows) {
    std::set<std::string> entries;
    for (const HostRule& rule : rules) {
        const std::string& host = rule.pattern.host;
        const auto dots = std::ranges::count(host, '.');
        const bool accepted = host == "*" ? !allows
                              : rule.pattern.isWildcard()
                                  ? dots >= 2
                                  : dots >= 1 || isLocalhost(host) || canonicalAddress(host);
        if (!accepted)
            continue;
        if (rule.pattern.port == HostPattern::everyPort)
            entries.insert(withoutPort(rule.pattern));
        for (const int port : rule.pattern.ports())
            entries.insert(HostPattern{host, port}.text());
    }
    return entries;
}

} // namespace

void readForeignHost(Reading& reading, HostRule::Kind kind, std::string_view text, const Place& place) {
    if (reading.hosts.rules.size() >= hostRuleLimit)
        throw Error(
            fmt::format("{}: more than {} hosts are listed", place.text(reading.machine), hostRuleLimit));
    if (const std::optional<std::string> problem = hostSpellingProblem(text))
        return reading.flag(kind == HostRule::Kind::Deny ? Flaw::Kind::IdleDenial : Flaw::Kind::NoEffect,
                            place, *problem + '.');
    HostPattern pattern = HostPattern::parse(text);
    if (pattern.port == HostPattern::webPorts)
        pattern.port = HostPattern::everyPort;
    reading.hosts.rules.push_back({kind, pattern, place.file, {}, std::string(text), place.line});
}

void readRuntimeHosts(Reading& reading, const Setting& parent, bool allowancesCount) {
    if (allowancesCount)
        for (const Setting& entry : parent.itemsAt("network.allowedDomains"))
            readForeignHost(reading, HostRule::Kind::Allow, entry.text, entry.place);
    for (const Setting& entry : parent.itemsAt("network.deniedDomains"))
        readForeignHost(reading, HostRule::Kind::Deny, entry.text, entry.place);
}

void readFetchRules(Reading& reading, HostRule::Kind kind, const std::vector<Setting>& rules) {
    constexpr std::string_view start = "WebFetch(domain:";
    for (const Setting& rule : rules)
        if (rule.text.starts_with(start) && rule.text.ends_with(')'))
            readForeignHost(reading, kind,
                            rule.text.substr(start.size(), rule.text.size() - start.size() - 1), rule.place);
}

void readCodexHosts(Reading& reading, const Setting& domains) {
    for (const Setting& domain : domains.children) {
        const auto kind = domain.text == "allow" ? HostRule::Kind::Allow : HostRule::Kind::Deny;
        const std::size_t first = reading.hosts.rules.size();
        const std::string_view key = domain.key;
        const bool withApex = key.starts_with("**.");
        readForeignHost(reading, kind, key.substr(withApex ? 1 : 0), domain.place);
        if (withApex)
            readForeignHost(reading, kind, key.substr(3), domain.place);
        for (HostRule& rule : std::span(reading.hosts.rules).subspan(first)) {
            rule.written = key;
            if (std::exchange(rule.pattern.port, HostPattern::everyPort) != HostPattern::everyPort)
                reading.flag(Flaw::Kind::NoEffect, domain.place,
                             fmt::format("Codex ignores the port of {}, so it stands for every port.", key));
        }
    }
}

Json runtimeHostLists(const HostRules& hosts) {
    return {{"allowedDomains", runtimeHostList(hosts.allowedHosts(), true)},
            {"deniedDomains", runtimeHostList(hosts.rulesOf(HostRule::Kind::Deny), false)}};
}

std::string codexHostTables(const HostRules& hosts, std::string_view networkTable) {
    std::map<std::string, std::string_view> verdicts;
    // One port of this machine would become all of them.
    for (const HostRule& rule : hosts.allowedHosts())
        if (!isLocalhost(rule.pattern.host))
            verdicts[withoutPort(rule.pattern)] = "allow";
    if (verdicts.empty())
        return "enabled = false\n";
    for (const HostRule& rule : hosts.rulesOf(HostRule::Kind::Deny))
        if (rule.pattern.host != "*")
            verdicts[withoutPort(rule.pattern)] = "deny";
    std::string text = fmt::format("enabled = true\n\n[{}.domains]\n", networkTable);
    for (const auto& [host, verdict] : verdicts)
        text += fmt::format("{} = \"{}\"\n", quotedSetting(host), verdict);
    return text + "\n[features]\nnetwork_proxy = true\n";
}

void noteHostDifferences(const HostRules& original, const HostRules& copy, Export& exported) {
    for (const HostChange& change : compareHosts(original, copy))
        exported.notes.push_back({change.gains() ? ExportNote::Kind::Widened : ExportNote::Kind::Lost,
                                  change.pattern.text(), change.words()});
}

void importHosts(const HostRules& hosts, const Machine& machine, Layer& layer) {
    for (const HostRule::Kind kind : {HostRule::Kind::Allow, HostRule::Kind::Deny})
        for (const HostRule& rule : hosts.rulesOf(kind))
            layer.add({kind == HostRule::Kind::Allow ? RootList::AllowHost : RootList::DenyHost,
                       rule.pattern.text(), "From " + machine.abbreviate(rule.source)});
}

} // namespace grantscope
