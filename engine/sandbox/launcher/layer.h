#pragma once

#include "engine/base/descriptor.h"
#include "engine/sandbox/plan/graft.h"

namespace grantscope {

/// The overlay of a layered graft, attached nowhere yet. Hold `lock` while it is in use. Throws.
Descriptor mountLayered(const Descriptor& machine, const Graft& graft, Descriptor& lock);

} // namespace grantscope
