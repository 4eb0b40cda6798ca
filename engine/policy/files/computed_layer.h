#pragma once

#include "engine/base/machine.h"
#include "engine/policy/files/layer.h"
#include "engine/policy/vocabulary.h"

namespace grantscope {

/// The config home's `config.jsonnet`.
std::string computedPolicyFile(const Machine& machine);

inline bool isComputedPolicy(std::string_view file) {
    return file.ends_with(".jsonnet");
}

/// Evaluates the file in a throwaway process that can cause no effect, and reads the value as a policy.
/// Throws if it fails, imports, or passes the limits on time and memory.
Layer computeLayer(const std::string& file, const Machine& machine, const std::string& workspace,
                   Platform platform);

} // namespace grantscope
