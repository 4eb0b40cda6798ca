#include "engine/policy/variables/variables.h"

#include "engine/base/text.h"
#include "engine/policy/rules/public_files.h"
#include "engine/policy/variables/environment_lists.h"
#include "engine/secrets/secret_text.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <set>

namespace grantscope {
namespace {

bool namesVariable(const Layer& layer, const std::string& name) {
    return std::ranges::any_of(layer.others, [&name](const LayerEntry& entry) {
        return entry.list == RootList::Variable && entry.path == name;
    });
}

// Every shell sets these for itself.
bool isShellsOwn(std::string_view name) {
    return name == "_" || name == "PWD" || name == "OLDPWD" || name == "SHLVL";
}

} // namespace

std::string VariableRuling::why(const Machine& machine) const {
    switch (cause) {
    case Cause::BuiltIn:
        return "every run gets it";
    case Cause::Granted:
        return fmt::format("granted ({})", machine.abbreviate(source));
    case Cause::Restricted:
        return fmt::format("beyond the restrict file ({})", machine.abbreviate(source));
    default:
        return "nothing grants it";
    }
}

const Layer* restrictFileWithholding(const std::vector<Restriction>& restrictions, const std::string& name) {
    if (std::ranges::count(passedVariableNames(), name) == 0)
        for (const Restriction& restriction : restrictions)
            if (restriction.layer.hasVariables && !namesVariable(restriction.layer, name))
                return &restriction.layer;
    return nullptr;
}

VariableRuling judgeVariable(const Policy& policy, const std::string& name, bool named) {
    using Cause = VariableRuling::Cause;
    const bool isSet = policy.machine().environment().contains(name);
    if (std::ranges::count(passedVariableNames(), name) > 0)
        return {name, Cause::BuiltIn, std::string(builtInSource), isSet};
    if (const Layer* file = restrictFileWithholding(policy.inputs().restrictions, name))
        return {name, Cause::Restricted, file->source, isSet};
    for (const Layer& layer : policy.inputs().layers)
        if (namesVariable(layer, name))
            return {name, Cause::Granted, layer.source, isSet};
    if (const Rule* agent =
            name == "SSH_AUTH_SOCK" ? grantOfSshAgent(policy.machine(), policy.rules()) : nullptr)
        return {name, Cause::Granted, agent->source, isSet};
    return {name, named ? Cause::Granted : Cause::Unlisted, named ? std::string(commandLineSource) : "",
            isSet};
}

std::vector<VariableRuling> describeVariables(const Policy& policy) {
    std::set<std::string> names;
    for (const auto& [name, value] : policy.machine().environment())
        if (!isShellsOwn(name))
            names.insert(name);
    for (const Layer& layer : policy.inputs().layers)
        for (const LayerEntry& entry : layer.others)
            if (entry.list == RootList::Variable)
                names.insert(entry.path);
    std::vector<VariableRuling> rulings;
    rulings.reserve(names.size());
    for (const std::string& name : names)
        rulings.push_back(judgeVariable(policy, name));
    return rulings;
}

std::vector<std::string> grantedVariables(const Policy& policy) {
    std::vector<std::string> names;
    for (const VariableRuling& ruling : describeVariables(policy))
        if (ruling.cause == VariableRuling::Cause::Granted)
            names.push_back(ruling.name);
    return names;
}

std::vector<std::string> withheldVariablesIn(std::string_view output, const Policy& policy,
                                             const Environment& ofRun) {
    // A colour code ends in a letter, which would join the name after it.
    static const RE2 word(R"(\x1b\[[0-9;]*m|(\w+))", RE2::Latin1);
    std::vector<std::string> names;
    re2::StringPiece rest(output.data(), output.size());
    for (std::string name; RE2::FindAndConsume(&rest, word, &name);) {
        if (!policy.machine().environment().contains(name) || ofRun.contains(name) || isShellsOwn(name) ||
            name.size() < 2)
            continue;
        std::erase(names, name);
        names.insert(names.begin(), name);
    }
    return names;
}

bool looksLikeToken(const Machine& machine, const std::string& name) {
    return looksLikeToken(name, machine.variable(name).value_or(""));
}

std::string adviceOnVariables(std::string_view output, const Policy& policy, const Environment& ofRun) {
    constexpr std::size_t mostNamed = 4;
    std::vector<std::string> names = withheldVariablesIn(output, policy, ofRun);
    if (names.empty())
        return {};
    names.resize(std::min(names.size(), mostNamed));
    const VariableRuling first = judgeVariable(policy, names.front());
    const std::string remedy =
        first.cause == VariableRuling::Cause::Restricted
            ? first.name + " is " + first.why(policy.machine())
            : fmt::format("--env {} passes it{}", first.name,
                          looksLikeToken(policy.machine(), first.name) ? ", though it looks like a token"
                                                                       : "");
    return fmt::format("the output mentions {}, which you have set but the run did not get; {}",
                       joinText(names, ", "), remedy);
}

} // namespace grantscope
