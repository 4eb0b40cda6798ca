#include "engine/review/written_settings.h"

#include "engine/base/paths.h"
#include "engine/base/text.h"
#include "engine/policy/files/kept_specifications.h"

#include <algorithm>
#include <fmt/format.h>

namespace grantscope {
namespace {

// Git may check one file out with either kind of line end.
std::string withPlainLineEnds(std::string_view text) {
    return replaceEvery(withoutByteOrderMark(text), "\r\n", "\n");
}

// `$HOME/a/` and `~/a` are one path, and so are `./a` and `a`.
std::string spellingForDigest(const std::string& path) {
    static const Machine anywhere({{"HOME", "/~"}}, "/");
    return pathSpellingProblem(path) ? path : anywhere.expand(path, workspaceAlias);
}

void addWrittenPresets(const std::vector<Preset>& presets, std::vector<std::string>& lines) {
    for (const Preset& preset : presets) {
        lines.push_back("preset " + preset.name);
        if (preset.file.empty())
            continue;
        lines.push_back(fmt::format("preset {} computes {}", preset.name, joinText(preset.computed, " ")));
        for (const PresetEntry& entry : preset.entries) {
            std::string line = fmt::format("preset {} {} {}", preset.name, nameOf(entry.access), entry.path);
            for (const Platform platform : entry.platforms)
                line.append(" on ").append(nameOf(platform));
            lines.push_back(std::move(line));
        }
    }
}

void addWrittenLayer(const Layer& layer, std::vector<std::string>& lines) {
    for (const LayerEntry& entry : layer.allEntries())
        lines.push_back(fmt::format("{} {}", keyOf(entry.list),
                                    entry.namesPath() ? spellingForDigest(entry.path) : entry.path));
    if (const HarnRole& role = layer.role; layer.harn)
        lines.push_back(fmt::format("harn {} {} {} {} {}", role.readOnly, role.unconfinedProfile,
                                    role.loopback, role.sshAgentSocket, joinText(role.socketRoots, " ")));
}

// One line for the whole file, since moving a root from one restrict file to another changes what is
// admitted.
std::string writtenRestriction(const Restriction& restriction) {
    const Layer& layer = restriction.layer;
    std::vector<std::string> lines;
    addWrittenLayer(layer, lines);
    addWrittenPresets(restriction.presets, lines);
    std::ranges::sort(lines);
    return fmt::format("restrict {} {} {} {} {}\n{}", layer.hasReadRoots, layer.hasWriteRoots,
                       layer.hasVariables, layer.hasAllowedHosts, layer.presets.has_value(),
                       joinText(lines, "\n"));
}

} // namespace

std::vector<std::string> writtenSettingsOf(const PolicyInputs& inputs) {
    std::vector<std::string> lines;
    addWrittenPresets(inputs.presets, lines);
    for (const Layer& layer : inputs.layers)
        if (layer.source.starts_with('/'))
            addWrittenLayer(layer, lines);
    for (const Restriction& restriction : inputs.restrictions)
        if (!restriction.bindsMachine())
            lines.push_back(writtenRestriction(restriction));
    for (const std::string& file : specificationsInUse(inputs, {}))
        lines.push_back("specification " +
                        withPlainLineEnds(readRegularFile(file, policySizeLimit).value_or("")));
    return lines;
}

std::vector<std::string> writtenSettingsOf(const ForeignPolicy& policy) {
    std::vector<std::string> lines{std::string(policy.dialect().name)};
    for (const SettingsFile& file : policy.files())
        if (file.exists)
            lines.push_back(fmt::format("{}\n{}", file.scope, withPlainLineEnds(file.text)));
    return lines;
}

} // namespace grantscope
