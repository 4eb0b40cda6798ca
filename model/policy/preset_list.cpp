#include "model/policy/preset_list.h"

#include "engine/base/paths.h"

#include <algorithm>

namespace grantscope {
namespace {

const std::string& keyOfPreset(const Preset& preset) {
    return preset.file.empty() ? preset.name : preset.file;
}

} // namespace

std::vector<ListedPreset> listPresets(const Policy& policy) {
    const Machine& machine = policy.machine();
    std::vector<ListedPreset> listed;
    for (const std::string& name : availablePresetNames(machine)) {
        const auto builtIn = std::ranges::find(builtInPresets(), name, &Preset::name);
        const std::string file =
            joinPath(joinPath(machine.ownHome(XdgHome::Config), "presets"), name + ".json");
        listed.push_back(builtIn != builtInPresets().end()
                             ? ListedPreset{name, name, builtIn->description}
                             : ListedPreset{file, name, machine.abbreviate(file)});
    }
    for (const Preset& preset : policy.inputs().presets) {
        const auto known = std::ranges::find(listed, keyOfPreset(preset), &ListedPreset::key);
        ListedPreset& entry = known != listed.end() ? *known : listed.emplace_back();
        entry = {keyOfPreset(preset), preset.name, preset.description, true};
    }
    return listed;
}

Preset presetOfKey(const Policy& policy, const std::string& key) {
    const std::vector<Preset>& inUse = policy.inputs().presets;
    const auto found = std::ranges::find(inUse, key, keyOfPreset);
    return found != inUse.end() ? *found : loadPreset(policy.machine(), key, "/");
}

} // namespace grantscope
