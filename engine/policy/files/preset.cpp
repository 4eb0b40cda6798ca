#include "engine/policy/files/preset.h"

#include "engine/base/files.h"
#include "engine/base/json_source.h"
#include "engine/base/paths.h"
#include "engine/base/resolve.h"
#include "engine/base/resources.h"
#include "engine/base/text.h"

#include <algorithm>
#include <fmt/format.h>

namespace grantscope {
namespace {

constexpr std::size_t presetSizeLimit = 4 * mebibyte;
constexpr std::string_view presetSuffix = ".json";

PresetEntry readPresetEntry(JsonSource& source, const JsonNode& node) {
    static const std::vector<std::string> keys{"path", "access", "tools", "reason", "platforms", "busy"};
    source.expectKeys(node, keys);
    PresetEntry entry{.path = source.stringAt(node, "path"),
                      .tools = source.stringsAt(node, "tools"),
                      .reason = source.stringAt(node, "reason"),
                      .busy = source.flagAt(node, "busy")};
    if (const auto problem = pathSpellingProblem(entry.path); problem && !entry.path.starts_with('$'))
        source.report(node, *problem);
    if (const std::string access = source.stringAt(node, "access"); access == "write")
        entry.access = Access::Write;
    else if (!access.empty() && access != "read")
        source.report(*node.member("access"),
                      fmt::format(R"(access is "read" or "write", not "{}")", access));
    for (const std::string& name : source.stringsAt(node, "platforms")) {
        if (const std::optional<Platform> platform = platformNamed(name))
            entry.platforms.push_back(*platform);
        else
            source.report(*node.member("platforms"), fmt::format("unknown platform \"{}\"", name));
    }
    return entry;
}

std::string customPresetDirectory(const Machine& machine) {
    return joinPath(machine.ownHome(XdgHome::Config), "presets");
}

Preset readPresetFile(const std::string& file) {
    Preset preset = parsePreset(readFile(file, presetSizeLimit), file);
    preset.file = file;
    return preset;
}

} // namespace

Preset parsePreset(std::string_view text, const std::string& file) {
    JsonSource source(text, file);
    source.expectVersionOne();
    const JsonNode& root = source.root();
    source.expectKeys(root, {"version", "name", "description", "system", "computed", "entries", "omitted"});

    Preset preset{.name = source.stringAt(root, "name"),
                  .description = source.stringAt(root, "description"),
                  .system = source.flagAt(root, "system"),
                  .computed = source.stringsAt(root, "computed")};
    if (preset.name.empty())
        preset.name = baseName(file).substr(0, baseName(file).rfind('.'));
    const std::vector<std::string> computations{"certificates", "git-config",   "installations",
                                                "path",         "private-temp", "registry-mappings"};
    for (const std::string& name : preset.computed)
        if (std::ranges::find(computations, name) == computations.end())
            source.report(*root.member("computed"),
                          fmt::format("unknown computation \"{}\"{}", name, didYouMean(name, computations)));
    for (const JsonNode& node : source.listAt(root, "entries"))
        if (source.expect(node, JsonNode::Type::Object, "an entry"))
            preset.entries.push_back(readPresetEntry(source, node));
    for (const JsonNode& node : source.listAt(root, "omitted")) {
        if (!source.expect(node, JsonNode::Type::Object, "an omission"))
            continue;
        source.expectKeys(node, {"paths", "reason"});
        preset.omitted.push_back({source.stringsAt(node, "paths"), source.stringAt(node, "reason")});
    }
    source.throwProblems();
    return preset;
}

const std::vector<Preset>& builtInPresets() {
    static const std::vector<Preset> presets = [] {
        std::vector<Preset> all;
        for (const char* name : {"system_runtime", "developer_toolchains", "package_manager_config",
                                 "user_temp", "developer_extras"}) {
            const std::string file = fmt::format("presets/{}.json", name);
            all.push_back(parsePreset(resource(file), file));
        }
        return all;
    }();
    return presets;
}

std::vector<std::string> availablePresetNames(const Machine& machine) {
    std::vector<std::string> names;
    for (const Preset& preset : builtInPresets())
        names.push_back(preset.name);
    for (std::string& name : namesToOffer(customPresetDirectory(machine), presetSuffix))
        if (std::ranges::find(names, name) == names.end())
            names.push_back(std::move(name));
    return names;
}

Preset loadPreset(const Machine& machine, const std::string& nameOrFile, std::string_view base) {
    if (nameOrFile.find('/') != std::string::npos || nameOrFile.ends_with(presetSuffix))
        return readPresetFile(machine.expand(nameOrFile, base));
    if (const auto found = std::ranges::find(builtInPresets(), nameOrFile, &Preset::name);
        found != builtInPresets().end())
        return *found;

    const std::string file = joinPath(customPresetDirectory(machine), nameOrFile + std::string(presetSuffix));
    if (fileKind(file) == FileKind::Absent) {
        const std::vector<std::string> names = availablePresetNames(machine);
        const std::string hint = didYouMean(nameOrFile, names);
        throw Error(fmt::format("unknown preset \"{}\"{}", nameOrFile,
                                hint.empty() ? "; the presets are " + joinText(names, ", ") : hint));
    }
    Preset preset = readPresetFile(file);
    preset.name = nameOrFile;
    return preset;
}

bool Preset::computes(std::string_view computation) const {
    return std::ranges::find(computed, computation) != computed.end();
}

bool Preset::isSameAs(const Preset& other) const {
    return file.empty() || other.file.empty() ? file == other.file && name == other.name
                                              : realPath(file) == realPath(other.file);
}

} // namespace grantscope
