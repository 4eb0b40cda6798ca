#include "engine/dialects/reading/reading.h"

#include "engine/base/error.h"
#include "engine/base/paths.h"
#include "engine/secrets/redaction.h"

#include <algorithm>
#include <fmt/format.h>

namespace grantscope {

Reading::Reading(const Machine& here, SandboxOptions asked)
    : dialect(dialectNamed(asked.name)), machine(here), options(std::move(asked)),
      directory(realPath(machine.locate(options.workspace.value_or(".")))) {
    if (fileKind(directory) != FileKind::Directory)
        throw Error(fmt::format("the workspace {} is not a directory", directory));
}

std::string Reading::userFile(const std::string& usual) const {
    return options.file ? machine.locate(*options.file) : usual;
}

std::optional<std::string> Reading::open(const std::string& path, std::string_view scope) {
    const auto draft = options.drafts.find(path);
    const bool named = options.file && path == machine.locate(*options.file);
    const FileKind kind = targetKind(path);
    files.push_back({path, std::string(scope), draft != options.drafts.end() || kind != FileKind::Absent});
    if (draft != options.drafts.end())
        return files.back().text = draft->second;
    if (kind == FileKind::Absent && !named)
        return std::nullopt;
    // A project could make its settings a pipe or a device that never ends.
    if (!named && kind != FileKind::Regular && kind != FileKind::Unknown)
        throw InputError(path, {{0, 0, "not a regular file"}});
    return files.back().text = readFile(path, settingsSizeLimit);
}

RuleId Reading::add(RuleKind kind, std::string path, const Place& place, std::string_view written) {
    if (rules.size() == foreignRuleLimit)
        throw InputError(place.file, {{place.line, place.column,
                                       fmt::format("over the limit of {} path rules", foreignRuleLimit)}});
    Rule& rule = rules.emplace_back();
    rule.kind = kind;
    rule.reason = kind == RuleKind::Deny        ? Reason::Denied
                  : kind == RuleKind::DenyWrite ? Reason::Protected
                  : path == directory           ? Reason::Workspace
                                                : Reason::Grant;
    rule.path = std::move(path);
    rule.source = place.file;
    rule.line = place.line;
    rule.note = withoutSecrets(written);
    Resolution resolution = resolvePath(rule.path);
    rule.real = std::move(resolution.path);
    rule.links = std::move(resolution.links);
    if (resolution.loops || fileKind(rule.real) == FileKind::Absent)
        rule.state = RuleState::Missing;
    return rules.size() - 1;
}

RuleId Reading::addBuiltIn(RuleKind kind, std::string path, std::string_view what) {
    const RuleId id = add(kind, std::move(path), {std::string(builtInSource)}, what);
    keepQuiet(id);
    return id;
}

void Reading::ignore(RuleId id, const std::string& why) {
    Rule& rule = rules[id];
    if (!rule.inForce())
        return;
    rule.state = RuleState::Ignored;
    rule.whyIgnored = why;
    if (!quiet_.contains(id))
        flag(rule.denies() ? Flaw::Kind::IdleDenial : Flaw::Kind::NoEffect, placeOf(id),
             fmt::format("{} has no effect: {}.", rule.note, why), rule.path);
}

void Reading::flag(Flaw::Kind kind, const Place& place, std::string_view message, std::string path) {
    flag({kind, place, std::string(message), std::move(path)});
}

void Reading::flag(Flaw flaw) {
    flaw.message = withoutSecrets(flaw.message);
    if (flaws.size() < foreignRuleLimit && (flaws.empty() || flaws.back() != flaw))
        flaws.push_back(std::move(flaw));
}

void Reading::flagOpenNetwork(const Place& place, std::string_view message) {
    flaws.push_back(
        {.kind = Flaw::Kind::WayOut, .place = place, .message = std::string(message), .showsInHosts = true});
}

std::string Reading::describe(RuleId id) const {
    const Rule& rule = rules[id];
    return rule.source == builtInSource ? rule.note
                                        : fmt::format("{} ({})", rule.note, placeOf(id).text(machine));
}

std::string expandTilde(const Machine& machine, std::string_view path, std::string_view base) {
    if (path == "~" || path.starts_with("~/"))
        return tidyPath(machine.home() + std::string(path.substr(1)));
    return path.starts_with('/') ? tidyPath(path) : normalPath(joinPath(base, path));
}

std::optional<std::string> meantAsHome(std::string_view path) {
    const std::string_view first = path.substr(0, path.find('/'));
    if (first == "$HOME" || first == "${HOME}" || (first.size() > 1 && first.starts_with('~')))
        return '~' + std::string(path.substr(first.size()));
    return std::nullopt;
}

std::string inLowerCase(std::string text) {
    std::ranges::transform(text, text.begin(), [](char letter) {
        return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
    });
    return text;
}

std::string firstAbsentPart(const std::string& path) {
    std::string part = path;
    while (targetKind(parentPath(part)) == FileKind::Absent)
        part = parentPath(part);
    return part;
}

} // namespace grantscope
