#pragma once

#include "engine/sandbox/supervise/supervisor.h"

// The programs that a run depends on. None is used if a run could have changed it.
namespace grantscope {

/// Throws SetupError if one that the run needs is missing.
SandboxPrograms findSandboxPrograms(const PreparedRun& run);

} // namespace grantscope
