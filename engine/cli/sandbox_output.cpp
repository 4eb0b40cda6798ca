#include "engine/cli/sandbox_output.h"

#include "engine/actions/file_edit.h"
#include "engine/base/text.h"
#include "engine/cli/host_output.h"
#include "engine/cli/output.h"
#include "engine/policy/words.h"
#include "engine/review/inspected.h"

#include <fmt/format.h>

namespace grantscope::cli {
namespace {

Json lineOfRule(const std::optional<Rule>& rule) {
    return rule && rule->line > 0 ? Json(rule->line) : Json();
}

} // namespace

Json sandboxToJson(const Inspected& subject) {
    const ForeignPolicy& policy = *subject.otherSettings();
    Json json{{"sandbox", policy.dialect().name},
              {"basis", policy.dialect().basis()},
              {"version", policy.dialect().version},
              {"platform", nameOf(Platform::Linux)},
              {"workspace", policy.startDirectory()},
              {"starts", policy.starts()},
              {"layers", Json::array()},
              {"facts", Json::object()},
              {"hosts", hostRulesToJson(policy.hosts())},
              {"warnings", policy.warnings()},
              {"rules", Json::array()}};
    for (const SettingsFile& file : policy.files())
        if (file.exists)
            json["layers"].push_back({{"source", file.path},
                                      {"scope", file.scope},
                                      {"skipped", file.whySkipped.empty() ? Json() : Json(file.whySkipped)}});
    for (const SandboxFact& fact : policy.facts())
        json["facts"][fact.name] = fact.value;
    for (const Rule& rule : policy.rules())
        json["rules"].push_back({{"path", rule.path},
                                 {"resolved", rule.real},
                                 {"access", nameOf(rule.kind)},
                                 {"reason", nameOf(rule.reason)},
                                 {"source", rule.source},
                                 {"line", lineOfRule(rule)},
                                 {"note", rule.note},
                                 {"tools", rule.tools},
                                 {"state", nameOf(rule.state)},
                                 {"why_ignored", rule.whyIgnored}});
    return json;
}

void printSandbox(const Inspected& subject) {
    const ForeignPolicy& policy = *subject.otherSettings();
    const Machine& machine = policy.machine();
    std::vector<TableRow> head;
    const Description description = subject.describe();
    for (const LabelledValues* values : {&description.facts, &description.terms})
        for (const auto& [label, value] : *values)
            head.push_back({label, value});
    for (const std::string& warning : policy.warnings())
        head.push_back({"Warning", warning});
    printTable(std::move(head));
    printLine();

    std::vector<TableRow> rows{{"ACCESS", "PATH", "SOURCE", "STATE", "RULE"}};
    for (const Rule& rule : policy.rules())
        rows.push_back({rule.kind == RuleKind::Remark ? "-" : std::string(nameOf(rule.kind)),
                        machine.abbreviate(rule.path), Place{rule.source, rule.line}.text(machine),
                        std::string(wordsFor(rule.state)),
                        rule.inForce() ? rule.note : fmt::format("{}: {}", rule.note, rule.whyIgnored)});
    printTable(std::move(rows));
    printHostRules(policy);
}

Json sandboxKeysOf(const ForeignPolicy& policy, const Decision& decision) {
    Json json{{"line", lineOfRule(decision.rule)},
              {"written", decision.rule ? Json(decision.rule->note) : Json()},
              {"sandbox", policy.dialect().name},
              {"basis", policy.dialect().basis()},
              {"starts", policy.starts()}};
    const std::vector<ChannelDecision> channels = policy.decideByChannel(decision.path, decision.access);
    if (channels.size() == 1)
        return json;
    for (const auto& [channel, own] : channels) {
        json["channels"][std::string(channel)] = nameOf(own.verdict);
        json["channel_details"][std::string(channel)] = {
            {"reason", nameOf(own.reason)},
            {"message", own.message},
            {"rule", own.rule ? Json(own.rule->path) : Json()},
            {"source", own.rule ? Json(own.rule->source) : Json()},
            {"line", lineOfRule(own.rule)}};
    }
    return json;
}

void printSandboxDecision(const ForeignPolicy& policy, const Decision& decision) {
    const Machine& machine = policy.machine();
    printLine(fmt::format("{}: {} {}", machine.abbreviate(decision.path), nameOf(decision.access),
                          rulingWords(decision.reason)));
    std::vector<TableRow> rows;
    const std::vector<ChannelDecision> channels = policy.decideByChannel(decision.path, decision.access);
    if (channels.size() == 1)
        printLine("  " + decision.message);
    else
        for (const ChannelDecision& channel : channels)
            rows.push_back({fmt::format("  {}", channel.title()), channel.decision.message});
    if (decision.resolved != decision.path)
        rows.push_back({"  resolves to", machine.abbreviate(decision.resolved)});
    rows.push_back({"  rules", policy.dialect().basis()});
    printTable(std::move(rows));
}

Json offerChange(const SettingsChange& change, const Policy& own, bool dryRun, bool json) {
    const std::string preview = change.preview();
    if (!json)
        printText(printableLines(preview));
    if (!json)
        std::ranges::for_each(change.notes, [](const std::string& note) { printLine(note); });
    const SavedEdit saved = dryRun ? SavedEdit{change.file} : saveSettingsChange(change, own);
    if (!json)
        printLine(dryRun && !change.changesNothing()
                      ? own.machine().abbreviate(change.file) +
                            " was not changed; leave out --dry-run to save this."
                      : saved.message(own.machine()));
    return {{"file", change.file},
            {"preview", preview},
            {"edit_notes", change.notes},
            {"saved", saved.changed()},
            {"backup", saved.backup ? Json(*saved.backup) : Json()}};
}

} // namespace grantscope::cli
