#pragma once

#include "engine/dialects/reading/setting.h"

namespace grantscope {

struct CodexSettings {
    Setting merged;
    /// The `sandbox_mode` or `default_permissions` that decides, from the strongest layer that has either.
    std::optional<Setting> selector;
    bool projectIsListed = false; ///< with any trust level
    std::vector<Setting> requiredDenials;
};

std::string codexHome(const Machine& machine);

/// Reads each layer that Codex would, and merges them.
CodexSettings readCodexLayers(Reading& reading);

} // namespace grantscope
