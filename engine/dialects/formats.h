#pragma once

#include "engine/dialects/export.h"

namespace grantscope {

Export exportHarn(const Policy& policy);
Export exportBubblewrap(const Policy& policy);
Export exportSeatbelt(const Policy& policy);
Export exportSandboxRuntime(const Policy& policy);
Export exportClaudeCode(const Policy& policy);
Export exportCodex(const Policy& policy);

std::string mergeJsonExport(std::string settings, const std::string& file, const std::string& exported);
std::string mergeCodexExport(std::string settings, const std::string& file, const std::string& exported);

} // namespace grantscope
