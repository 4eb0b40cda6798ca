#pragma once

#include "engine/base/descriptor.h"
#include "engine/sandbox/plan/layer_plan.h"

namespace grantscope {

/// Lays out, in the empty `directory`, the covers beneath the host's directory `top`. Gives the lower
/// directories of an overlay over `top`, from the highest down to the host's own, unless that is absent or
/// covered. Throws.
std::vector<Descriptor> buildLowerLayers(const Descriptor& machine, const std::string& top,
                                         const std::vector<Cover>& covers, const Descriptor& directory);

} // namespace grantscope
