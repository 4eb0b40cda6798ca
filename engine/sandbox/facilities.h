#pragma once

#include "engine/sandbox/supervisor.h"

// The programs that a run depends on. None is used if a run could have changed it.
namespace grantscope {

/// Throws SetupError if one that the run needs is missing.
SandboxPrograms findSandboxPrograms(const PreparedRun& run);

/// Throws SetupError if there is none. Runs under `alsoPolicy`, if given, must not reach it either.
std::string findBubblewrap(const Policy& policy, const Policy* alsoPolicy = nullptr);

/// strace runs inside the sandbox, so the policy must admit it.
std::optional<std::string> findStrace(const Policy& policy, const Policy* alsoPolicy = nullptr);

} // namespace grantscope
