#pragma once

#include "engine/dialects/export.h"

namespace grantscope {

Export exportHarn(const Policy& policy);
Export exportBubblewrap(const Policy& policy);
Export exportSeatbelt(const Policy& policy);
Export exportSandboxRuntime(const Policy& policy);
Export exportClaudeCode(const Policy& policy);
Export exportCodex(const Policy& policy);

/// The notes as comment lines that begin with `marker`, so that they travel with the file.
std::string notesAsComments(const Export& exported, const Host& host, std::string_view marker);

} // namespace grantscope
