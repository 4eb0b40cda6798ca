#include "engine/cli/host_output.h"

#include "engine/cli/output.h"
#include "engine/policy/words.h"

#include <fmt/format.h>

namespace grantscope::cli {

Json toJson(const HostDecision& decision) {
    return {{"path", decision.endpoint.text()},
            {"host", decision.endpoint.host},
            {"port", decision.endpoint.port},
            {"access", "connect"},
            {"verdict", nameOf(decision.verdict())},
            {"reason", nameOf(decision.reason)},
            {"message", decision.message},
            {"rule", decision.rule ? Json(decision.rule->written) : Json()},
            {"source", decision.rule ? Json(decision.rule->source) : Json()},
            {"suggestion", decision.suggestion ? Json(*decision.suggestion) : Json()},
            {"flag", decision.suggestion ? Json(hostFlag(*decision.suggestion)) : Json()}};
}

void printHostDecision(const Machine& machine, const HostDecision& decision) {
    printLine(fmt::format("{}: connect {}", decision.endpoint.text(), rulingWords(decision.reason)));
    printLine("  " + decision.message);
    if (decision.rule)
        printTable({{"  rule", fmt::format("{} {} ({})", nameOf(decision.rule->kind), decision.rule->written,
                                           machine.abbreviate(decision.rule->source))}});
    if (decision.suggestion)
        printTable({{"  to admit it", hostFlag(*decision.suggestion)}});
}

Json hostRulesToJson(const HostRules& hosts) {
    Json json = Json::array();
    for (const HostRule& rule : hosts.rules)
        json.push_back({{"host", rule.pattern.text()},
                        {"access", nameOf(rule.kind)},
                        {"source", rule.source},
                        {"note", rule.note}});
    return json;
}

void printHostRules(const PolicyView& policy) {
    const std::string summary = summaryOfHosts(policy.hosts());
    std::vector<TableRow> rows{{"ACCESS", "HOST", "SOURCE", "NOTE"}};
    for (const HostRule& rule : policy.hosts().rules)
        rows.push_back({std::string(nameOf(rule.kind)), rule.pattern.text(),
                        policy.machine().abbreviate(rule.source), rule.note});
    printLine();
    printLine("Hosts allowed  " + (summary.empty() ? "none" : summary));
    if (rows.size() > 1)
        printTable(std::move(rows));
}

void printHostChanges(const std::vector<HostChange>& changes) {
    if (changes.empty())
        return;
    std::vector<TableRow> rows;
    rows.reserve(changes.size());
    for (const HostChange& change : changes)
        rows.push_back({change.gains() ? "  +" : "  -", change.pattern.text(), change.words()});
    printLine();
    printLine(fmt::format("Hosts ({})", changes.size()));
    printTable(std::move(rows));
}

} // namespace grantscope::cli
