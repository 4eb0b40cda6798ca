#pragma once

#include "engine/dialects/export.h"
#include "engine/dialects/foreign_policy.h"

namespace grantscope {

Dialect claudeCodeDialect();

std::vector<SettingsFile> claudeCodeFiles(const Reading& reading);
Channels readClaudeCode(Reading& reading);
Export exportClaudeCode(const Policy& policy);
void mergeClaudeCodeExport(SettingsChange& change, const std::string& exported, const Elsewhere* elsewhere);
std::string adviseClosingInClaudeCode(const ForeignPolicy& policy, const std::string& path);
void closeInClaudeCode(const ForeignPolicy& policy, SettingsChange& change,
                       const std::vector<std::string>& paths);

} // namespace grantscope
