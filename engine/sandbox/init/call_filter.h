#pragma once

#include "engine/policy/vocabulary.h"

namespace grantscope {

/// Closes, for the calling process and all that it starts, the parts of the kernel that builds do not need.
/// Under the Landlock wall that includes all that namespaces would have kept apart. Throws if it cannot.
/// `listenerMakesOldSockets`: a CallListener judges the sockets of 32-bit programs.
void filterSystemCalls(WallChoice wall, bool listenerMakesOldSockets = false);

} // namespace grantscope
