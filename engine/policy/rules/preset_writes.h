#pragma once

#include "engine/policy/inputs.h"

// No built-in preset lets a run write to the host, since tools outside the sandbox trust what they find
// there.
namespace grantscope {

/// Whether the policy is one of Harn's. It is shown with Harn's meaning, though our own runs of it get
/// layers.
bool isHarnPolicy(const PolicyInputs& inputs);

/// What the inputs set, or else what their wall can do. Harn's meaning holds on the platforms where we run
/// nothing.
PresetWrites presetWritesOf(const PolicyInputs& inputs);

/// Applies that to a preset's rules. A preset that the operator wrote is as good as a grant, and stays as it
/// is.
void redirectPresetWrites(const PolicyInputs& inputs, const Preset& preset, std::vector<Rule>& rules);

/// The rule's kind for a table, such as `read` or `write to a layer`.
std::string_view accessWords(const Rule& rule);

} // namespace grantscope
