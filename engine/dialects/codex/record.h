#pragma once

#include "engine/dialects/export.h"
#include "engine/dialects/foreign_policy.h"

namespace grantscope {

Dialect codexDialect();

std::vector<SettingsFile> codexFiles(const Reading& reading);
Channels readCodex(Reading& reading);
Export exportCodex(const Policy& policy);
void mergeCodexExport(SettingsChange& change, const std::string& exported, const Elsewhere* elsewhere);
std::string adviseClosingInCodex(const ForeignPolicy& policy, const std::string& path);
void closeInCodex(const ForeignPolicy& policy, SettingsChange& change, const std::vector<std::string>& paths);

} // namespace grantscope
