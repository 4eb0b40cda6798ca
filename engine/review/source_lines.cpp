#include "engine/review/source_lines.h"

#include "engine/base/json_source.h"
#include "engine/base/paths.h"
#include "engine/policy/files/layer.h"

#include <algorithm>

namespace grantscope {
namespace {

constexpr std::string_view presetEntriesKey = "entries";

// As a rule made from the entry has it in `path`.
std::string pathOfEntry(const Machine& machine, const std::string& workspace, const EntryKind& kind,
                        const std::string& written) {
    const PatternParts parts =
        kind.names == EntryKind::Names::PathOrPattern ? splitPattern(written) : PatternParts{written};
    const std::string base = machine.expand(fromWorkspace(parts.base).value_or(parts.base), workspace);
    return parts.pattern.empty() ? base : joinPath(base, parts.pattern);
}

} // namespace

SourceLines::Lines SourceLines::read(const std::string& file) const {
    Lines lines;
    const std::string text = readRegularFile(file, policySizeLimit).value_or("");
    std::vector<std::size_t> starts{0};
    for (std::size_t end = text.find('\n'); end != std::string::npos; end = text.find('\n', end + 1))
        starts.push_back(end + 1);
    const auto lineAt = [&starts](std::size_t offset) {
        return static_cast<int>(std::ranges::upper_bound(starts, offset) - starts.begin());
    };
    try {
        const JsonSource source(text, file);
        const JsonNode* wrapper = source.root().member("process_sandbox");
        for (const JsonNode& list : (wrapper != nullptr ? *wrapper : source.root()).children) {
            lines[{list.key, ""}] = lineAt(list.keyBegin);
            for (const JsonNode& entry : list.children)
                if (const JsonNode* path = list.key == presetEntriesKey ? entry.member("path") : nullptr)
                    if (const std::optional<std::string> located = locateListedPath(machine_, path->text))
                        for (const std::string& place : {*located, machine_.relocate(*located)})
                            lines.try_emplace({list.key, place}, lineAt(path->begin));
            const auto kind = std::ranges::find(entryKinds(), list.key, &EntryKind::key);
            if (kind == entryKinds().end())
                continue;
            const bool namesPath = LayerEntry{kind->list}.namesPath();
            for (const JsonNode& entry : list.children)
                if (const JsonNode* value = entry.type == JsonNode::Type::Object
                                                ? entry.member(namesPath ? "path" : "name")
                                                : &entry)
                    lines.try_emplace({list.key, namesPath
                                                     ? pathOfEntry(machine_, workspace_, *kind, value->text)
                                                     : value->text},
                                      lineAt(value->begin));
        }
    } catch (const Error&) {
        return {}; // Jsonnet, a pipe, or a file that has changed since it was loaded
    }
    return lines;
}

int SourceLines::lineOf(const std::string& source, std::string_view key, const std::string& entry) {
    const auto [file, isNew] = files_.try_emplace(source);
    if (isNew && source.starts_with('/'))
        file->second = read(source);
    for (const std::string& sought : {entry, std::string()})
        if (const auto found = file->second.find({std::string(key), sought}); found != file->second.end())
            return found->second;
    return 0;
}

Place SourceLines::placeOf(const Rule& rule) {
    if (rule.line != 0 || rule.kind == RuleKind::DenyWrite || rule.kind == RuleKind::Remark)
        return {rule.source, rule.line};
    const bool aboutWriting = rule.kind == RuleKind::Write || rule.kind == RuleKind::CeilingWrite ||
                              rule.kind == RuleKind::LimitWrite;
    const bool isLimit = rule.kind == RuleKind::LimitRead || rule.kind == RuleKind::LimitWrite;
    const RootList list = rule.denies() ? RootList::Deny : aboutWriting ? RootList::Write : RootList::Read;
    return placeOfEntry(rule.source, list, isLimit ? "" : rule.matchOf.empty() ? rule.path : rule.matchOf);
}

Place SourceLines::placeOfEntry(const std::string& source, RootList list, const std::string& written) {
    return {source, lineOf(source, keyOf(list), written)};
}

Place SourceLines::placeInPreset(const std::string& file, const std::string& path) {
    return {file, lineOf(file, presetEntriesKey, path)};
}

Place SourceLines::placeOfKey(const std::string& source, std::string_view key) {
    return {source, lineOf(source, key, "")};
}

} // namespace grantscope
