#pragma once

#include "engine/policy/policy.h"

namespace grantscope {

struct ListedPreset {
    std::string key; ///< its name, or the file of a custom one
    std::string name;
    std::string description;
    bool on = false;

    bool operator==(const ListedPreset&) const = default;
};

/// The built-in presets, those of the config home, and any other that the policy has. It reads no file.
std::vector<ListedPreset> listPresets(const Policy& policy);

/// As the policy has it, or else from its file. Throws for a bad one.
Preset presetOfKey(const Policy& policy, const std::string& key);

} // namespace grantscope
