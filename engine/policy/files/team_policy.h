#pragma once

#include "engine/policy/policy.h"

// A team policy is one file that holds a whole policy, kept under a name in the config home's `policies/`.
namespace grantscope {

/// Throws for a name with anything but letters, digits, `-` and `_`.
std::string teamPolicyFile(const Machine& machine, const std::string& name);

std::vector<std::string> teamPolicyNames(const Machine& machine);

/// Nothing for a file that is no team policy.
std::optional<std::string> teamPolicyNameOf(const Machine& machine, const std::string& file);

/// For `--policy`. A team policy comes before a file of its name, which a run could have made.
std::string policyFileNamed(const Machine& machine, const std::string& nameOrFile);

/// How a policy file names the preset.
std::string presetReference(const Machine& machine, const Preset& preset);

/// All that the policy's layers say, as one layer that holds on any machine and in any checkout. Restrict
/// files are left out.
Layer mergedLayer(const Policy& policy, const std::vector<std::string>& specifications);

} // namespace grantscope
