#pragma once

#include "engine/dialects/claude_code/permission_rules.h"
#include "engine/dialects/reading/shell_channel.h"

namespace grantscope {

/// Claude Code's shell commands. Its sandbox is built on srt, so they get srt's verdicts for the lists that
/// its documentation describes.
std::unique_ptr<ShellChannel> confineClaudeShell(Reading& reading, const ClaudeSettings& settings,
                                                 const std::vector<PermissionRule>& rules,
                                                 const std::vector<RuleId>& workingDirectories);

} // namespace grantscope
