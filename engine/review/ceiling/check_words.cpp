#include "engine/base/text.h"
#include "engine/review/ceiling/ceiling_check.h"

#include <fmt/format.h>

namespace grantscope {
namespace {

void addCitation(Json& witness, const std::string& prefix, const CitedRule& rule) {
    witness[prefix + "rule"] = rule.kind.empty() ? Json() : Json(rule.text);
    witness[prefix + "source"] = rule.place.file.empty() ? Json() : Json(rule.place.file);
    witness[prefix + "line"] = rule.place.line == 0 ? Json() : Json(rule.place.line);
}

} // namespace

std::string summaryOf(const Inspected& subject, const CeilingCheck& check) {
    std::vector<std::string> names;
    names.reserve(check.ceilings.size());
    for (const std::string& ceiling : check.ceilings)
        names.push_back(subject.view()->machine().abbreviate(ceiling));
    const std::string ceilings = joinText(names, " and ");
    const std::string who = subject.otherSettings() ? subject.title() : "the policy";
    switch (check.result()) {
    case CheckResult::Holds:
        return fmt::format("Holds: {} stays within {}.", who, ceilings);
    case CheckResult::Exceeds:
        return fmt::format("Exceeds: {} goes beyond {} in {}.", who, ceilings,
                           counted(check.witnesses.size(), "place"));
    case CheckResult::Unknown:
        break;
    }
    return fmt::format("Unknown: it cannot be said that {} stays within {}.", who, ceilings);
}

std::string witnessWords(const Machine& machine, const Witness& witness) {
    switch (witness.kind) {
    case Witness::Kind::Host:
        return "connect to " + witness.subject;
    case Witness::Kind::Variable:
        return fmt::format("get the variable {}{}", witness.subject, witness.exists ? "" : " (not set now)");
    case Witness::Kind::Path:
        break;
    }
    return fmt::format("{} {}{}", nameOf(witness.access), machine.abbreviate(witness.subject),
                       witness.exists ? "" : " (not there yet)");
}

std::string citedWords(const Machine& machine, const CitedRule& rule) {
    if (rule.kind.empty())
        return "no rule";
    const std::string what = !rule.written.empty()  ? rule.written
                             : rule.kind == "limit" ? "only its " + rule.text
                             : rule.text == "*" && !rule.kind.ends_with("host")
                                 ? rule.kind
                                 : rule.kind + ' ' + machine.abbreviate(rule.text);
    return rule.place.file.empty() ? what : fmt::format("{} ({})", what, rule.place.text(machine));
}

std::string doubtWords(const Machine& machine, const Doubt& doubt) {
    return doubt.place.file.empty() ? doubt.message : doubt.place.text(machine) + ": " + doubt.message;
}

Json toJson(const CeilingCheck& check) {
    Json witnesses = Json::array();
    for (const Witness& witness : check.witnesses) {
        const bool isVariable = witness.kind == Witness::Kind::Variable;
        Json entry{{"kind", isVariable                            ? "variable"
                            : witness.kind == Witness::Kind::Host ? "host"
                                                                  : "path"},
                   {"path", isVariable ? '$' + witness.subject : witness.subject},
                   {"access", witness.accessName()},
                   {"exists", witness.kind == Witness::Kind::Host ? Json() : Json(witness.exists)}};
        addCitation(entry, "", witness.rule);
        addCitation(entry, "ceiling_", witness.boundRule);
        entry["caveat"] = witness.caveat.empty() ? Json() : Json(witness.caveat);
        witnesses.push_back(std::move(entry));
    }
    Json reasons = Json::array();
    for (const Doubt& doubt : check.doubts)
        reasons.push_back({{"message", doubt.message},
                           {"source", doubt.place.file.empty() ? Json() : Json(doubt.place.file)},
                           {"line", doubt.place.line == 0 ? Json() : Json(doubt.place.line)}});
    return {{"result", nameOf(check.result())},
            {"ceilings", check.ceilings},
            {"witnesses", witnesses},
            {"unknown", reasons},
            {"notes", check.notes}};
}

} // namespace grantscope
