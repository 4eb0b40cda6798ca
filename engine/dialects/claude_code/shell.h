#pragma once

#include "engine/dialects/claude_code/permission_rules.h"
#include "engine/dialects/srt/path_lists.h"

namespace grantscope {

/// Claude Code's shell commands. Its sandbox is built on srt, so they get srt's mounts for lists that
/// it gathers from several settings.
std::unique_ptr<ShellChannel> confineClaudeShell(Reading& reading, const ClaudeSettings& settings,
                                                 const std::vector<PermissionRule>& rules);

/// Hides the credential stores that Claude Code knows, unless the settings turn that off. It must come after
/// the other denials.
void addClaudeCredentialPreset(Reading& reading, const ClaudeSettings& settings, RuntimeListBuilder& builder);

} // namespace grantscope
