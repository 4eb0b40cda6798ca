#include "engine/toolchain/field_reader.h"

#include "engine/base/text.h"

#include <algorithm>
#include <charconv>
#include <fmt/format.h>
#include <re2/re2.h>

namespace grantscope {
namespace {

constexpr std::string_view noProbes = "discovery runs nothing, so a specification cannot hold a probe";

bool soundsLikeProbe(std::string_view word) {
    static const RE2 probe("(.*[-_])?(probes?|command|cmd|exec|run|shell|script|argv)([-_].*)?");
    return RE2::FullMatch(std::string(word), probe);
}

std::string_view describeType(const YamlNode& node) {
    switch (node.type) {
    case YamlNode::Type::Null:
        return "empty";
    case YamlNode::Type::Scalar:
        return "text";
    case YamlNode::Type::List:
        return "a list";
    case YamlNode::Type::Map:
        return "a mapping";
    }
    return {};
}

// A parameter has the same keys whatever its kind, so those that it has no use for may be null.
bool meansAbsent(const YamlNode& value, Section section) {
    return section == Section::Parameter && value.type == YamlNode::Type::Null;
}

// Text from the file may be as long as the file.
std::string cited(std::string_view text) {
    constexpr std::size_t longest = 80;
    return fmt::format("\"{}{}\"", printable(text.substr(0, longest)), text.size() > longest ? "…" : "");
}

} // namespace

void FieldReader::report(const YamlNode& node, std::string message) {
    if (!reported_.emplace(node.place.offset, message).second)
        return;
    if (result_.problems.size() == specProblemLimit)
        throw InputError({}, {document_.problemAt(
                                 node.place, fmt::format("stopped after {} problems", specProblemLimit))});
    result_.problems.push_back(document_.problemAt(node.place, std::move(message)));
}

void FieldReader::warn(const YamlNode& node, std::string message) {
    constexpr std::size_t mostWarnings = 100;
    if (result_.warnings.size() < mostWarnings && reported_.emplace(node.place.offset, message).second)
        result_.warnings.push_back(document_.problemAt(node.place, std::move(message)));
}

void FieldReader::reportUndeclaredProgram(const YamlNode& node, const std::vector<std::string>& declared) {
    const std::string hint = didYouMean(node.text, declared);
    const std::size_t before = result_.problems.size();
    report(node, fmt::format("the program \"{}\" is not declared in sandbox.programs{}", printable(node.text),
                             hint));
    if (hint.empty() || result_.problems.size() == before)
        return;
    const auto near = std::ranges::find_if(
        declared, [&](const std::string& name) { return didYouMean(node.text, {name}) == hint; });
    if (near != declared.end() && programs_.contains(*near))
        result_.mismatches.push_back(
            {node.text, *near, result_.problems.back(),
             document_.problemAt(
                 programs_.at(*near)->place,
                 fmt::format(R"("{}" is declared, but line {} runs another program; did you mean "{}"?)",
                             printable(*near), node.place.line + 1, printable(node.text)))});
}

void FieldReader::claim(NameClaim::Kind kind, const std::string& name, const std::string& provider,
                        const YamlNode* node) {
    if (node == nullptr || name.empty())
        return;
    // A column costs the length of its line, which in a one-line file is the whole text.
    constexpr int longLine = 4096;
    const int column =
        node->place.column > longLine ? node->place.column + 1 : document_.problemAt(node->place, {}).column;
    result_.claims.push_back({kind, name, provider, node->place.line + 1, column});
}

bool FieldReader::expect(const YamlNode* node, Section section) {
    const SchemaSection& schema = schemaOf(section);
    const std::vector<YamlNode::Member> present = members(node, schema.noun);
    if (node == nullptr || node->type != YamlNode::Type::Map)
        return false;

    // Until the kind is known, the keys of every kind are let through.
    const SchemaKey* kindKey = findNamed(schema.keys, "kind");
    const YamlNode* kind = kindKey != nullptr ? node->find("kind") : nullptr;
    if (kind != nullptr && std::ranges::count(kindKey->choices, kind->text) == 0)
        kind = nullptr;
    std::vector<std::string> absent;
    for (const SchemaKey& key : schema.keys)
        if (node->find(key.name) == nullptr && (kind == nullptr || key.appliesTo(kind->text)))
            absent.push_back(key.name);

    std::string suggestions;
    for (const YamlNode::Member& member : present) {
        const SchemaKey* key = findNamed(schema.keys, member.key->text);
        if (key == nullptr) {
            const std::string suggestion = didYouMean(member.key->text, absent);
            reportUnknownKey(*member.key, schema, suggestion);
            suggestions += suggestion;
        } else if (kind != nullptr && !key->appliesTo(kind->text) && !meansAbsent(*member.value, section)) {
            report(*member.key, fmt::format("\"{}\" does not apply to kind {}, only to {}", key->name,
                                            kind->text, joinText(key->kinds, ", ")));
        }
    }
    for (const std::string& missing : absent) {
        const SchemaKey& key = schemaKey(section, missing);
        const bool misspelt = suggestions.find('"' + missing + '"') != std::string::npos;
        if (key.required && !misspelt && (kind != nullptr || key.kinds.empty()))
            report(*node, fmt::format("{} needs \"{}\"", schema.noun, missing));
    }
    return true;
}

void FieldReader::reportUnknownKey(const YamlNode& key, const SchemaSection& section,
                                   const std::string& suggestion) {
    std::string advice = suggestion;
    if (soundsLikeProbe(key.text) && !suggestion.ends_with("\"commands\"?") &&
        !suggestion.ends_with("\"argv\"?"))
        advice = fmt::format("; {}, and only a tool's \"argv\" starts a program", noProbes);
    else if (advice.empty())
        advice = "; the keys are " + joinText(namesIn(section.keys), ", ");
    report(key, fmt::format("unknown key {} in {}{}", cited(key.text), section.noun, advice));
}

std::vector<YamlNode::Member> FieldReader::members(const YamlNode* node, std::string_view what) {
    std::vector<YamlNode::Member> result;
    if (node == nullptr)
        return result;
    if (node->type != YamlNode::Type::Map)
        report(*node, fmt::format("{} must be a mapping, not {}", what, describeType(*node)));
    std::map<std::string_view, int> lines;
    for (const YamlNode::Member& member : node->members) {
        if (!member.key->isText()) {
            report(*member.key, "a key must be text");
        } else if (const auto [first, added] = lines.emplace(member.key->text, member.key->place.line + 1);
                   !added) {
            report(*member.key, fmt::format("duplicate key {}; the first is on line {}", cited(first->first),
                                            first->second));
        } else if (result.size() == specListLimit) {
            report(*member.key, fmt::format("{} may have at most {} entries", what, specListLimit));
            break;
        } else {
            result.push_back(member);
        }
    }
    return result;
}

const FieldReader::Nodes& FieldReader::list(const YamlNode* node, std::string_view what) {
    static const Nodes none;
    if (node == nullptr)
        return none;
    if (node->type != YamlNode::Type::List)
        report(*node, fmt::format("{} must be a list, not {}", what, describeType(*node)));
    if (node->items.size() <= specListLimit)
        return node->items;
    report(*node,
           fmt::format("{} may have at most {} items, not {}", what, specListLimit, node->items.size()));
    return none;
}

const FieldReader::Nodes& FieldReader::nonEmptyList(const YamlNode* node, std::string_view what) {
    if (node != nullptr && node->type == YamlNode::Type::List && node->items.empty())
        report(*node, fmt::format("{} must not be empty", what));
    return list(node, what);
}

std::string FieldReader::choice(const YamlNode& map, Section section, std::string_view key) {
    const YamlNode* node = schemaKey(section, key).required ? map.find(key) : map.findOptional(key);
    const std::optional<std::string> value = text(node, cited(key));
    if (!value)
        return {};
    const std::vector<std::string>& choices = schemaKey(section, key).choices;
    if (const auto found = std::ranges::find(choices, *value); found != choices.end())
        return *found;
    std::string advice =
        soundsLikeProbe(*value) ? fmt::format("; {}", noProbes) : didYouMean(*value, choices);
    if (advice.empty())
        advice = "; the choices are " + joinText(choices, ", ");
    report(*node, fmt::format("unknown {} {}{}", key, cited(*value), advice));
    return {};
}

std::optional<std::string> FieldReader::text(const YamlNode* node, std::string_view what) {
    if (node == nullptr)
        return std::nullopt;
    if (!node->isText()) {
        const bool unquotedBrace = node->members.size() == 1 && node->members.front().value->isBlank();
        report(*node, fmt::format("{} must be text, not {}{}", what, describeType(*node),
                                  unquotedBrace ? "; quote text that begins with {" : ""));
    } else if (node->text.find('\0') != std::string::npos) {
        report(*node, fmt::format("{} must not contain a NUL byte", what));
    } else {
        return node->text;
    }
    return std::nullopt;
}

bool FieldReader::flag(const YamlNode* node, std::string_view what) {
    if (node != nullptr && !node->boolean())
        report(*node, fmt::format("{} must be true or false", what));
    return node != nullptr && node->boolean().value_or(false);
}

std::optional<std::size_t> FieldReader::count(const YamlNode* node, std::string_view what) {
    if (node == nullptr)
        return std::nullopt;
    std::size_t value = 0;
    const char* end = node->text.data() + node->text.size();
    const std::from_chars_result parsed = std::from_chars(node->text.data(), end, value);
    if (!node->quoted && parsed.ec == std::errc() && parsed.ptr == end && value <= specListLimit)
        return value;
    report(*node, fmt::format("{} must be a whole number from 0 to {}", what, specListLimit));
    return std::nullopt;
}

std::string FieldReader::line(const YamlNode* node, std::string_view what, std::size_t limit) {
    const std::optional<std::string> value = text(node, what);
    if (const std::optional<std::string> problem = value ? singleLineProblem(*value, limit) : std::nullopt)
        report(*node, fmt::format("{} {}", what, *problem));
    return value.value_or("");
}

std::string FieldReader::name(const YamlNode* node, std::string_view what) {
    static const RE2 allowed("[A-Za-z0-9_.-]+");
    const std::optional<std::string> value = text(node, what);
    if (value && (value->size() > specNameLimit || !RE2::FullMatch(*value, allowed)))
        report(*node, fmt::format("{} {} must be 1 to {} ASCII letters, digits, \"_\", \"-\" or \".\"", what,
                                  cited(*value), specNameLimit));
    return value.value_or("");
}

std::string FieldReader::path(const YamlNode* node, std::string_view what) {
    const std::optional<std::string> value = text(node, what);
    const std::optional<std::string> problem = value ? relativePathProblem(*value) : std::nullopt;
    if (!value || !problem)
        return value.value_or("");
    report(*node, fmt::format("{} {} {}", what, cited(*value), *problem));
    return {};
}

std::string FieldReader::program(const YamlNode* node) {
    static const RE2 bare(R"([^/\\\s]+)");
    const std::optional<std::string> value = text(node, "a program");
    if (value &&
        (value->size() > specNameLimit || !RE2::FullMatch(*value, bare) || *value == "." || *value == ".."))
        report(*node, fmt::format("the program {} must be a bare name, with no directory or arguments",
                                  cited(*value)));
    if (value)
        programs_[*value] = node;
    return value.value_or("");
}

std::string FieldReader::variable(const YamlNode* node) {
    static const RE2 allowed("[A-Z][A-Z0-9_]*");
    static const RE2 sensitive("(TOKEN|SECRET|PASSWORD|PASSWD|CREDENTIAL|AUTH|BEARER|PROXY|COOKIE)");
    const std::optional<std::string> value = text(node, "an environment name");
    if (!value)
        return {};
    if (!RE2::FullMatch(*value, allowed))
        report(*node, fmt::format("the environment name {} must match {}", cited(*value), allowed.pattern()));
    else if (std::string word; RE2::PartialMatch(*value, sensitive, &word))
        report(*node, fmt::format("the environment name {} must not contain {}: it could carry a credential",
                                  cited(*value), word));
    return *value;
}

std::string FieldReader::reference(const YamlNode* node, std::string_view what,
                                   const std::vector<std::string>& known) {
    const std::optional<std::string> value = text(node, fmt::format("the name of a {}", what));
    if (value && std::ranges::find(known, *value) == known.end())
        report(*node, fmt::format("unknown {} {}{}", what, cited(*value), didYouMean(*value, known)));
    return value.value_or("");
}

void FieldReader::expectNew(const YamlNode* node, std::string_view what,
                            const std::vector<std::string>& earlier) {
    if (node != nullptr && node->isText() && std::ranges::find(earlier, node->text) != earlier.end())
        report(*node, fmt::format("duplicate {} {}", what, cited(node->text)));
}

} // namespace grantscope
