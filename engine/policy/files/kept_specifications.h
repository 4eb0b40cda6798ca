#pragma once

#include "engine/policy/inputs.h"

// The toolchain specifications that policy files name under `toolchain_specs`.
namespace grantscope {

/// Absolute. A relative one lies beside the layer's own file, so that a team can share the two together.
std::vector<std::string> keptSpecifications(const Machine& machine, const Layer& layer);

/// Those that the layers keep, then those `named` for this call: absolute, and each file once.
std::vector<std::string> specificationsInUse(const PolicyInputs& inputs,
                                             const std::vector<std::string>& named);

} // namespace grantscope
