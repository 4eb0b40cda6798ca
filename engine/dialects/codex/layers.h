#pragma once

#include "engine/dialects/reading/setting.h"

namespace grantscope {

struct CodexSettings {
    Setting merged;
    /// The `sandbox_mode` or `default_permissions` that decides, from the strongest layer that has either.
    std::optional<Setting> selector;
    bool projectIsListed = false; ///< with any trust level
    /// What requirements.toml demands, with the limits that follow from managed_config.toml.
    Setting requirements;
    /// The setting that keeps the user's own choice from counting, if the administrator has one.
    std::optional<Setting> overruledBy;
    std::string approval = "on-request"; ///< the policy in force

    /// The selected profile and its parents, child first, as far as the user's file can add to them.
    std::vector<std::string> editableProfiles() const;
};

std::string codexHome(const Machine& machine);

/// Reads each layer that Codex would, and merges them.
CodexSettings readCodexLayers(Reading& reading);

/// Reports the values of the merged layers with which Codex does not start.
void checkCodexValues(Reading& reading, const Setting& merged);

/// Reports each key about the sandbox that lies under a table, where Codex does not look for it, and
/// takes it out.
void flagMisplacedCodexKeys(Reading& reading, Setting& layer);

/// Checks the requirements, and lets them decide the profile and the approval policy. `managed` is what
/// managed_config.toml sets.
void applyCodexRequirements(Reading& reading, CodexSettings& settings, const Setting& managed);

} // namespace grantscope
