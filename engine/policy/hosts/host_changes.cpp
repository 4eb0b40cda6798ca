#include "engine/policy/hosts/host_changes.h"

#include "engine/base/text.h"
#include "engine/policy/hosts/host_address.h"
#include "engine/policy/hosts/indexed_host_rules.h"
#include "engine/policy/words.h"

#include <algorithm>
#include <fmt/format.h>
#include <set>

namespace grantscope {
namespace {

// A verdict can change only where a rule of either begins. A `*`, asked about as if it were a name or a port,
// stands for all that no narrower rule matches.
std::vector<HostChange> probeHosts(const HostRules& before, const HostRules& after) {
    std::set<std::string> names{"*"};
    for (const HostRules* hosts : {&before, &after})
        for (const HostRule& rule : hosts->rules)
            names.insert(isLocalhost(rule.pattern.host) ? "localhost" : rule.pattern.host);
    IndexedHostRules old(before);
    IndexedHostRules fresh(after);

    std::vector<HostChange> probes;
    for (const std::string& name : names) {
        const auto probe = [&](int port) {
            return HostChange{{name, port}, old.verdictOn(name, port), fresh.verdictOn(name, port)};
        };
        std::set<int> ports{HostPattern::everyPort};
        for (const IndexedHostRules* hosts : {&old, &fresh})
            for (const int written : hosts->portsFor(name))
                std::ranges::copy(HostPattern{name, written}.ports(), std::inserter(ports, ports.end()));
        if (ports.contains(80) && ports.contains(443))
            if (const HostChange http = probe(80), https = probe(443);
                http.before == https.before && http.after == https.after) {
                std::erase_if(ports, [](int port) { return port == 80 || port == 443; });
                ports.insert(HostPattern::webPorts);
            }
        for (const int port : ports) {
            probes.push_back(probe(port == HostPattern::webPorts ? 443 : port));
            probes.back().pattern.port = port;
        }
    }
    std::ranges::stable_sort(probes, {}, [](const HostChange& probe) {
        return probe.pattern.isWildcard() ? probe.pattern.host.size() : std::string::npos;
    });
    return probes;
}

} // namespace

std::string HostChange::words() const {
    const auto word = [](Verdict verdict) {
        return verdict == Verdict::Partial ? "asked about" : wordsFor(verdict);
    };
    return fmt::format("{} -> {}{}{}", word(before), word(after), except.empty() ? "" : ", except ",
                       joinText(except, ", "));
}

std::vector<HostChange> compareHosts(const HostRules& before, const HostRules& after) {
    std::vector<HostChange> steps; // each differs from the narrowest one around it
    HostIndex index;
    for (HostChange& probe : probeHosts(before, after)) {
        const std::vector<std::size_t> around = index.covering(probe.pattern);
        HostChange* const outer = around.empty() ? nullptr : &steps[around.back()];
        if (outer != nullptr && outer->before == probe.before && outer->after == probe.after)
            continue;
        if (outer != nullptr && outer->after != probe.after)
            outer->except.push_back(probe.pattern.text());
        index.add(probe.pattern);
        steps.push_back(std::move(probe));
    }
    std::erase_if(steps, [](const HostChange& step) { return step.before == step.after; });
    return steps;
}

} // namespace grantscope
