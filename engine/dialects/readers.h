#pragma once

#include "engine/dialects/foreign_policy.h"

// Each dialect's reader fills the reading and gives its channels, the shell first.
namespace grantscope {

Channels readSandboxRuntime(Reading& reading);
Channels readCodex(Reading& reading);
Channels readClaudeCode(Reading& reading);
Channels readBubblewrap(Reading& reading);

/// The files that each looks for, weakest first, without reading any.
std::vector<SettingsFile> sandboxRuntimeFiles(const Reading& reading);
std::vector<SettingsFile> codexFiles(const Reading& reading);
std::vector<SettingsFile> claudeCodeFiles(const Reading& reading);

} // namespace grantscope
