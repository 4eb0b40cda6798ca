#pragma once

#include "engine/dialects/export.h"
#include "engine/dialects/foreign_policy.h"

namespace grantscope {

Dialect claudeCodeDialect();

std::vector<SettingsFile> claudeCodeFiles(const Reading& reading);
Channels readClaudeCode(Reading& reading);
Export exportClaudeCode(const Policy& policy);

} // namespace grantscope
