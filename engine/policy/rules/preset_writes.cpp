#include "engine/policy/rules/preset_writes.h"

#include <algorithm>

namespace grantscope {

bool isHarnPolicy(const PolicyInputs& inputs) {
    return std::ranges::any_of(inputs.layers, &Layer::harn);
}

PresetWrites presetWritesOf(const PolicyInputs& inputs) {
    if (inputs.presetWrites)
        return *inputs.presetWrites;
    if (inputs.platform != Platform::Linux || isHarnPolicy(inputs))
        return PresetWrites::ToHost;
    return inputs.abilities().layers ? PresetWrites::ToLayer : PresetWrites::Refused;
}

void redirectPresetWrites(const PolicyInputs& inputs, const Preset& preset, std::vector<Rule>& rules) {
    for (Rule& rule : rules) {
        if (!preset.file.empty() || rule.kind != RuleKind::Write || rule.reason != Reason::Preset)
            continue;
        rule.writes = presetWritesOf(inputs);
        if (rule.writes == PresetWrites::Refused)
            rule.kind = RuleKind::Read;
    }
}

std::string_view accessWords(const Rule& rule) {
    return rule.writes == PresetWrites::ToLayer ? "write to a layer" : nameOf(rule.kind);
}

} // namespace grantscope
