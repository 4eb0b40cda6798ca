#include "engine/toolchain/sources.h"

#include "engine/base/json.h"
#include "engine/base/text.h"
#include "engine/toolchain/taskfile.h"

#include <algorithm>
#include <fmt/format.h>
#include <re2/re2.h>
#include <sstream>
#include <toml++/toml.h>

namespace grantscope {
namespace {

std::string tomlField(const FactSpec& fact, std::string_view text) {
    // toml++ recurses once for each part of a dotted key, and limits only the nesting of values.
    static const RE2 endlessKey(
        R"((?m)(?:^|[{,])[\[ \t]*(?:(?:[\w-]+|"(?:[^"\\\n]|\\.)*"|'[^'\n]*')[ \t]*\.[ \t]*){64})");
    if (RE2::PartialMatch(re2::StringPiece(text.data(), text.size()), endlessKey))
        throw Error(fact.path + " is nested too deep");
    toml::table document;
    try {
        document = toml::parse(text);
    } catch (const toml::parse_error& error) {
        throw Error(fmt::format("{}:{}: not valid TOML", fact.path, error.source().begin.line));
    }
    toml::node_view<toml::node> node(document);
    if (!fact.section.empty())
        for (const std::string_view name : splitText(fact.section, '.'))
            node = node[name];
    node = node[fact.field];
    if (!node.is_value())
        throw Error(
            fmt::format("{} has no single value at \"{}\" in [{}]", fact.path, fact.field, fact.section));
    std::ostringstream printed;
    printed << node;
    return node.value_exact<std::string>().value_or(printed.str());
}

std::string extractFact(const FactSpec& fact, std::string_view text) {
    if (fact.kind == FactSpec::Kind::TomlField)
        return tomlField(fact, text);
    if (fact.kind == FactSpec::Kind::FirstLine) {
        text = trimmed(text);
        return std::string(text.substr(0, text.find('\n')));
    }
    std::string group;
    if (!RE2::PartialMatch(re2::StringPiece(text.data(), text.size()), RE2(fact.pattern, RE2::Quiet), &group))
        throw Error("the pattern matches nothing in " + fact.path);
    return group;
}

std::vector<std::string> jsonMapKeys(const std::string& text, const ValueSpec& source,
                                     const std::string& file) {
    try {
        const nlohmann::json document = nlohmann::json::parse(text);
        const nlohmann::json::json_pointer pointer(source.pointer);
        if (!document.contains(pointer) || !document.at(pointer).is_object())
            throw Error(fmt::format("{} has no object at {}", file, source.pointer));
        std::vector<std::string> keys;
        for (const auto& member : document.at(pointer).items())
            keys.push_back(member.key());
        return keys;
    } catch (const nlohmann::json::parse_error& error) {
        throw InputError(file,
                         {problemAt(text, std::max<std::size_t>(error.byte, 1) - 1, jsonErrorCause(error))});
    } catch (const nlohmann::json::exception& error) {
        throw Error(file + ": " + jsonErrorCause(error));
    }
}

} // namespace

std::string readFactFile(const FactSpec& fact, const BoundedDirectory& root) {
    const std::string text = root.read(fact.path, sourceFileLimit);
    std::string value(trimmed(extractFact(fact, withoutByteOrderMark(text))));
    if (const std::optional<std::string> problem = singleLineProblem(value, specScalarLimit))
        throw Error(fmt::format("the value in {} {}", fact.path, *problem));
    return value;
}

ValueSet readValueSet(const ValueSpec& source, const BoundedDirectory& workspace) {
    ValueSet set;
    try {
        const auto file = std::ranges::find_if(
            source.files, [&](const std::string& name) { return workspace.kind(name) != FileKind::Absent; });
        if (file == source.files.end())
            throw Error(fmt::format("no values for \"{}\": there is no {}", source.name,
                                    joinText(source.files, " or ")));
        set.file = *file;
        if (source.kind == ValueSpec::Kind::JsonMapKeys) {
            set.values = jsonMapKeys(workspace.read(set.file, sourceFileLimit), source, set.file);
        } else {
            TaskList list = listTasks(workspace, set.file);
            set.values.assign(list.tasks.begin(), list.tasks.end());
            set.notes = std::move(list.notes);
        }
    } catch (const Error& error) {
        set.notes.emplace_back(error.what());
    }
    const std::size_t dropped = std::erase_if(set.values, [](const std::string& value) {
        return singleLineProblem(value, specScalarLimit).has_value();
    });
    if (dropped > 0)
        set.notes.push_back(fmt::format("{}: left out {}; each must be one line of at most {} bytes",
                                        set.file, counted(dropped, "name"), specScalarLimit));
    return set;
}

} // namespace grantscope
