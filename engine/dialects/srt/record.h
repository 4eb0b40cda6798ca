#pragma once

#include "engine/dialects/export.h"
#include "engine/dialects/foreign_policy.h"

namespace grantscope {

Dialect sandboxRuntimeDialect();

std::vector<SettingsFile> sandboxRuntimeFiles(const Reading& reading);
Channels readSandboxRuntime(Reading& reading);
Export exportSandboxRuntime(const Policy& policy);

} // namespace grantscope
