#pragma once

#include "engine/policy/vocabulary.h"

namespace grantscope {

/// Closes, for the calling process and all that it starts, the parts of the kernel that builds do not need.
/// Under the Landlock wall that includes all that namespaces would have kept apart. Throws if it cannot.
void filterSystemCalls(WallChoice wall);

} // namespace grantscope
