#pragma once

#include "engine/dialects/export.h"
#include "engine/dialects/foreign_policy.h"

namespace grantscope {

Dialect codexDialect();

std::vector<SettingsFile> codexFiles(const Reading& reading);
Channels readCodex(Reading& reading);
Export exportCodex(const Policy& policy);
std::string mergeCodexExport(std::string settings, const std::string& file, const std::string& exported);

} // namespace grantscope
