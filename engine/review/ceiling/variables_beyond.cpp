#include "engine/dialects/sandboxes.h"
#include "engine/policy/variables/variables.h"
#include "engine/review/ceiling/beyond_ceiling.h"

#include <algorithm>
#include <re2/re2.h>

namespace grantscope {
namespace {

// Names that the sandbox's patterns match, or else any names, each filled in with just one character. A
// pattern that withholds all of them leaves no character for a name to have.
std::vector<std::string> variablesThatStandForAll(const ForeignPolicy& other) {
    static const RE2 negatedClass(R"(\[[!^].[^\]]*\])");
    static const RE2 anyClass(R"(\[(.)[^\]]*\])");
    static const RE2 stars(R"(\*+)");
    std::vector<std::string> fillers{"EXAMPLE"};
    for (const char character : std::string_view("XYZABCDEFGHIJKLMNOPQRSTUVW_0123456789"))
        fillers.emplace_back(3, character);
    std::vector<std::string> names;
    for (const std::string& filler : fillers)
        for (std::string name :
             other.variablePatterns().empty() ? std::vector<std::string>{"*"} : other.variablePatterns()) {
            RE2::GlobalReplace(&name, negatedClass, "?");
            RE2::GlobalReplace(&name, anyClass, R"(\1)");
            RE2::GlobalReplace(&name, stars, filler);
            std::ranges::replace(name, '?', filler.front());
            names.push_back(std::move(name));
        }
    return names;
}

// What it would pass on if it were set, which the sandbox's own reader says when it is shown such a machine.
std::optional<std::string> unsetVariableBeyond(const ForeignPolicy& other, const Ceiling& ceiling) {
    const std::vector<std::string> names = variablesThatStandForAll(other);
    Environment environment = other.machine().environment();
    for (const std::string& name : names)
        environment.emplace(name, "");
    const ForeignPolicyPtr probed =
        loadSandbox(Machine(environment, other.machine().currentDirectory()), other.options());
    for (const std::string& name : names)
        if (probed->variables().contains(name) &&
            restrictFileWithholding(ceiling.restrictions, name) != nullptr)
            return name;
    return std::nullopt;
}

} // namespace

bool limitsVariables(const Ceiling& ceiling) {
    return std::ranges::any_of(ceiling.restrictions,
                               [](const Restriction& restriction) { return restriction.layer.hasVariables; });
}

Excess variablesBeyond(const Inspected& subject, const Ceiling& ceiling, SourceLines& lines) {
    const Machine& machine = subject.view()->machine();
    const std::string key(keyOf(RootList::Variable));
    const auto isBeyond = [&ceiling](const std::string& name) {
        return restrictFileWithholding(ceiling.restrictions, name) != nullptr;
    };
    Excess excess;
    const auto add = [&](const std::string& name, CitedRule rule) {
        excess.witnesses.push_back({.kind = Witness::Kind::Variable,
                                    .subject = name,
                                    .exists = machine.environment().contains(name),
                                    .rule = std::move(rule),
                                    .boundRule = {"limit", key, lines.placeOfKey(ceiling.source, key)}});
    };
    if (const PolicyPtr own = subject.ownPolicy()) {
        for (const VariableRuling& ruling : describeVariables(*own))
            if (ruling.passes() && isBeyond(ruling.name))
                add(ruling.name, {"variable", ruling.name,
                                  lines.placeOfEntry(ruling.source, RootList::Variable, ruling.name)});
        return excess;
    }
    // All that it inherits counts as one rule, whose witness is a token if there is one.
    const ForeignPolicyPtr other = subject.otherSettings();
    std::optional<std::string> inherited;
    for (const auto& [name, setAt] : other->variables()) {
        if (!isBeyond(name))
            continue;
        if (setAt)
            add(name, {"variable", name, *setAt});
        else if (!inherited || (looksLikeToken(machine, name) && !looksLikeToken(machine, *inherited)))
            inherited = name;
    }
    if (!inherited)
        inherited = unsetVariableBeyond(*other, ceiling);
    if (inherited)
        add(*inherited, {"inherited variables", "*", {other->userFile()}});
    return excess;
}

} // namespace grantscope
