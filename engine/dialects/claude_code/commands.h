#pragma once

#include "engine/dialects/claude_code/mode.h"
#include "engine/dialects/foreign_policy.h"
#include "engine/dialects/reading/shell_channel.h"

// Whether Claude Code asks before it runs a command, and whether the command then runs in the sandbox.
namespace grantscope {

/// The shell, confined by `walls`, and after it the way out of them, if one is open unasked.
Channels claudeCommandChannels(Reading& reading, const ClaudeSettings& settings, const ClaudeMode& mode,
                               std::unique_ptr<ShellChannel> walls);

/// The entries of `excludedCommands` that run with nobody asked.
std::vector<const Setting*> unaskedExclusions(const ClaudeSettings& settings, const ClaudeMode& mode);

} // namespace grantscope
