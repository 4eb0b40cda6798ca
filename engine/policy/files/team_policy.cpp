#include "engine/policy/files/team_policy.h"

#include "engine/base/error.h"
#include "engine/base/paths.h"
#include "engine/policy/files/entries.h"
#include "engine/policy/files/kept_specifications.h"

#include <algorithm>
#include <re2/re2.h>

namespace grantscope {
namespace {

constexpr std::string_view teamPolicySuffix = ".json";

bool isTeamPolicyName(const std::string& name) {
    static const RE2 pattern("[A-Za-z0-9_][A-Za-z0-9_-]{0,63}");
    return RE2::FullMatch(name, pattern);
}

std::string teamPolicyDirectory(const Machine& machine) {
    return joinPath(machine.ownHome(XdgHome::Config), "policies");
}

} // namespace

std::string teamPolicyFile(const Machine& machine, const std::string& name) {
    if (!isTeamPolicyName(name))
        throw Error("a team policy's name has up to 64 letters, digits, - and _, unlike \"" + name + '"');
    return joinPath(teamPolicyDirectory(machine), name + std::string(teamPolicySuffix));
}

std::vector<std::string> teamPolicyNames(const Machine& machine) {
    std::vector<std::string> names = namesToOffer(teamPolicyDirectory(machine), teamPolicySuffix);
    std::erase_if(names, [](const std::string& name) { return !isTeamPolicyName(name); });
    return names;
}

std::optional<std::string> teamPolicyNameOf(const Machine& machine, const std::string& file) {
    for (const std::string& name : teamPolicyNames(machine))
        if (teamPolicyFile(machine, name) == file)
            return name;
    return std::nullopt;
}

std::string policyFileNamed(const Machine& machine, const std::string& nameOrFile) {
    const bool named =
        isTeamPolicyName(nameOrFile) && fileKind(teamPolicyFile(machine, nameOrFile)) != FileKind::Absent;
    return named ? teamPolicyFile(machine, nameOrFile) : nameOrFile;
}

std::string presetReference(const Machine& machine, const Preset& preset) {
    const std::string file = baseName(preset.file);
    const std::string name = file.substr(0, file.rfind('.'));
    const bool goesByName =
        preset.file == joinPath(machine.ownHome(XdgHome::Config), "presets/" + name + ".json") &&
        std::ranges::count(builtInPresets(), name, &Preset::name) == 0;
    return preset.file.empty() ? preset.name : goesByName ? name : machine.abbreviate(preset.file);
}

Layer mergedLayer(const Policy& policy, const std::vector<std::string>& specifications) {
    const Machine& machine = policy.machine();
    Layer merged{.presets = std::vector<std::string>()};
    for (const Preset& preset : policy.inputs().presets)
        merged.presets->push_back(presetReference(machine, preset));
    for (const Layer& layer : policy.inputs().layers)
        for (LayerEntry entry : layer.allEntries()) {
            // What the global file spells in full is meant for that one place, whichever project is open.
            if (layer.source != globalPolicyFile(machine))
                entry = portableEntry(policy, std::move(entry));
            else if (entry.path.starts_with('/'))
                entry.path = machine.abbreviate(entry.path);
            if (std::ranges::count(decidesPaths(entry.list) ? merged.entries : merged.others, entry) == 0)
                merged.add(std::move(entry));
        }
    for (const std::string& file : specificationsInUse(policy.inputs(), specifications))
        merged.toolchainSpecs.push_back(machine.abbreviate(file));
    return merged;
}

} // namespace grantscope
