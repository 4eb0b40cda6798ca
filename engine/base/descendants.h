#pragma once

#include <sys/types.h>
#include <vector>

// How init and the launcher end a run. Each is a subreaper, so every process of the run becomes its child
// once that process's parent has gone. They signal nothing else: without a process namespace, kill(-1) would
// reach the operator's own programs.
namespace grantscope {

/// A child's number cannot pass to another process until we have waited for it.
std::vector<pid_t> ownChildren();

/// Kills and reaps children until none is left.
void killDescendants();

} // namespace grantscope
