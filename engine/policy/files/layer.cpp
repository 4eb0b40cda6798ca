#include "engine/policy/files/layer.h"

#include "engine/base/json.h"
#include "engine/base/json_source.h"
#include "engine/base/machine.h"
#include "engine/policy/hosts/host_pattern.h"
#include "engine/policy/rules/path_pattern.h"

#include <algorithm>
#include <fmt/format.h>
#include <re2/re2.h>

namespace grantscope {
namespace {

void readLayerEntry(JsonSource& source, const JsonNode& node, RootList list, Layer& layer) {
    const JsonNode* path = &node;
    LayerEntry entry{.list = list};
    const std::string key = entry.namesPath() ? "path" : "name";
    if (node.type == JsonNode::Type::Object) {
        source.expectKeys(node, {key, "note"});
        entry.note = source.stringAt(node, "note");
        path = node.member(key);
    }
    if (path == nullptr)
        return source.report(node, "the entry has no \"" + key + '"');
    if (!source.expect(*path, JsonNode::Type::String, "a " + key))
        return;
    entry.path = path->text;
    if (const std::optional<std::string> problem = entry.spellingProblem())
        return source.report(*path, *problem);
    layer.add(std::move(entry));
}

void readLayerKeys(JsonSource& source, const JsonNode& object, Layer& layer) {
    const auto has = [&object](std::string_view key) {
        const JsonNode* node = object.member(key);
        return node != nullptr && node->type != JsonNode::Type::Null;
    };
    if (has("presets"))
        layer.presets = source.stringsAt(object, "presets");
    layer.hasReadRoots = has(keyOf(RootList::Read));
    layer.hasWriteRoots = has(keyOf(RootList::Write));
    layer.hasVariables = !layer.harn && has(keyOf(RootList::Variable));
    layer.hasAllowedHosts = !layer.harn && has(keyOf(RootList::AllowHost));
    for (const EntryKind& kind : entryKinds())
        if (!layer.harn || decidesPaths(kind.list))
            for (const JsonNode& node : source.listAt(object, kind.key))
                readLayerEntry(source, node, kind.list, layer);
}

void readSpecificationList(JsonSource& source, Layer& layer) {
    for (const JsonNode& node : source.listAt(source.root(), "toolchain_specs")) {
        if (!source.expect(node, JsonNode::Type::String, "a specification's path"))
            continue;
        if (const std::optional<std::string> problem = pathSpellingProblem(node.text))
            source.report(node, *problem);
        else
            layer.toolchainSpecs.push_back(node.text);
    }
}

// A role with a list of capabilities writes only if one of them changes the workspace.
bool harnCapabilitiesWrite(JsonSource& source) {
    const JsonNode* capabilities = source.root().member("capabilities");
    const bool deniesAll = source.flagAt(source.root(), "capabilities_restricted");
    if (capabilities == nullptr || capabilities->type == JsonNode::Type::Null ||
        !source.expect(*capabilities, JsonNode::Type::Object, capabilities->key) ||
        capabilities->children.empty())
        return !deniesAll;
    return std::ranges::any_of(
        source.stringsAt(*capabilities, "workspace"),
        [](const std::string& operation) { return operation == "write_text" || operation == "delete"; });
}

HarnRole readHarnRole(JsonSource& source, const JsonNode& wrapper) {
    const bool mayWriteAnyway = source.flagAt(wrapper, "allow_child_workspace_write");
    const std::string profile = source.stringAt(source.root(), "sandbox_profile");
    const JsonNode* agent = wrapper.member("ssh_agent_socket");
    const bool hasAgent = agent != nullptr && agent->type != JsonNode::Type::Null;
    return {.readOnly = !harnCapabilitiesWrite(source) && !mayWriteAnyway,
            .unconfinedProfile = profile == "unrestricted" || profile == "workspace_paths" ? profile : "",
            .loopback = source.flagAt(wrapper, "allow_tcp_loopback"),
            .sshAgentSocket = hasAgent ? source.stringAt(wrapper, agent->key) : "",
            .socketRoots = source.stringsAt(wrapper, "unix_socket_roots")};
}

void readHarnPolicy(JsonSource& source, const JsonNode& wrapper, std::vector<std::string> known,
                    Layer& layer) {
    source.expectNoRepeats(source.root());
    source.expectNoRepeats(wrapper);
    layer.harn = true;
    layer.presets = {"system_runtime", "developer_toolchains", "package_manager_config", "user_temp"};
    for (const JsonNode& member : source.root().children)
        if (&member != &wrapper && member.key != "capabilities" && member.key != "capabilities_restricted" &&
            member.key != "sandbox_profile")
            layer.ignoredKeys.push_back(member.key);
    layer.role = readHarnRole(source, wrapper);
    known.insert(known.end(), {"allow_child_workspace_write", "allow_tcp_loopback", "ssh_agent_socket",
                               "unix_socket_roots"});
    if (wrapper.type == JsonNode::Type::Null || !source.expect(wrapper, JsonNode::Type::Object, wrapper.key))
        return;
    for (const JsonNode& member : wrapper.children)
        if (std::ranges::find(known, member.key) == known.end())
            layer.ignoredKeys.push_back(wrapper.key + '.' + member.key);
    readLayerKeys(source, wrapper, layer);
}

std::optional<std::string> variableSpellingProblem(const std::string& written) {
    static const RE2 name("[A-Za-z_][A-Za-z0-9_.-]*");
    if (RE2::FullMatch(written, name))
        return std::nullopt;
    return written.find('=') != std::string::npos
               ? "a policy keeps a variable's name, never a value"
               : "\"" + written + "\" is not a variable's name; write it without $, spaces or *";
}

} // namespace

std::optional<std::string> LayerEntry::spellingProblem() const {
    switch (kind().names) {
    case EntryKind::Names::Host:
        return hostSpellingProblem(path);
    case EntryKind::Names::Variable:
        return variableSpellingProblem(path);
    case EntryKind::Names::PathOrPattern:
        return denialSpellingProblem(path);
    case EntryKind::Names::Path:
        break;
    }
    return pathSpellingProblem(path);
}

void LayerEntry::requireWellSpelt() const {
    if (const std::optional<std::string> problem = spellingProblem())
        throw Error(*problem);
}

Layer parseLayer(std::string_view text, const std::string& file) {
    std::vector<std::string> known{"presets"};
    for (const EntryKind& kind : entryKinds())
        if (decidesPaths(kind.list))
            known.emplace_back(kind.key);

    JsonSource source(text, file);
    Layer layer{.source = file};
    if (const JsonNode* wrapper = source.root().member("process_sandbox")) {
        readHarnPolicy(source, *wrapper, std::move(known), layer);
    } else {
        source.expectVersionOne();
        known.insert(known.end(), {"version", "toolchain_specs"});
        for (const EntryKind& kind : entryKinds())
            if (!decidesPaths(kind.list))
                known.emplace_back(kind.key);
        source.expectKeys(source.root(), known);
        readLayerKeys(source, source.root(), layer);
        readSpecificationList(source, layer);
    }
    source.throwProblems();
    return layer;
}

std::optional<std::string> lostDenialIn(const Layer& layer) {
    const std::string denials(keyOf(RootList::Deny));
    for (const std::string& key : layer.ignoredKeys)
        if (const auto has = [&key](const char* part) { return key.find(part) != std::string::npos; };
            has("den") && (has("root") || has("read")))
            return fmt::format(
                R"(the key "{}" is ignored, and denies nothing; did you mean "process_sandbox.{}"?)", key,
                denials);
    for (const LayerEntry& entry : layer.entries)
        if (layer.harn && entry.list == RootList::Deny &&
            (entry.path.starts_with('~') || entry.path.starts_with('$')))
            return fmt::format(
                R"(Harn does not expand "{}", so under Harn it denies nothing, although it is )"
                "refused here; write the absolute path",
                entry.path);
    return std::nullopt;
}

Layer readLayer(const std::string& file) {
    return parseLayer(readFile(file, policySizeLimit), file);
}

std::string formatLayer(const Layer& layer) {
    Json file{{"version", 1}};
    if (layer.presets)
        file["presets"] = *layer.presets;
    if (layer.hasReadRoots)
        file[std::string(keyOf(RootList::Read))] = Json::array();
    if (layer.hasWriteRoots)
        file[std::string(keyOf(RootList::Write))] = Json::array();
    if (layer.hasVariables)
        file[std::string(keyOf(RootList::Variable))] = Json::array();
    if (layer.hasAllowedHosts)
        file[std::string(keyOf(RootList::AllowHost))] = Json::array();
    for (const LayerEntry& entry : layer.allEntries())
        file[std::string(keyOf(entry.list))].push_back(
            entry.note.empty()
                ? Json(entry.path)
                : Json{{entry.namesPath() ? "path" : "name", entry.path}, {"note", entry.note}});
    if (!layer.toolchainSpecs.empty())
        file["toolchain_specs"] = layer.toolchainSpecs;
    return dumpJson(file) + '\n';
}

} // namespace grantscope
