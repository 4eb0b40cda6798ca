#pragma once

#include "engine/dialects/export.h"
#include "engine/dialects/foreign_policy.h"

namespace grantscope {

/// Another sandbox's settings as a policy file of ours, with each way in which the two then differ. What the
/// other sandbox reads by default is not granted; the default presets take its place.
Export importSandbox(const ForeignPolicy& foreign);

} // namespace grantscope
