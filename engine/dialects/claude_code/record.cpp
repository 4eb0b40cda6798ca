#include "engine/dialects/claude_code/record.h"

#include "engine/base/paths.h"
#include "engine/dialects/claude_code/ways_out.h"
#include "engine/dialects/reading/glob.h"
#include "engine/dialects/reading/setting.h"

namespace grantscope {
namespace {

bool isClaudeCodeName(std::string_view path) {
    const std::string name = baseName(path);
    return baseName(parentPath(path)) == ".claude" && name.starts_with("settings") &&
           !name.ends_with(".toml");
}

bool isClaudeCodeText(std::string_view /*path*/, std::string_view /*text*/, const Setting* json) {
    return json != nullptr && (json->member("permissions") != nullptr || json->member("sandbox") != nullptr);
}

} // namespace

Dialect claudeCodeDialect() {
    return {.name = "claude-code",
            .title = "Claude Code",
            .version = "2.1.358",
            .program = "claude",
            .patterns = GlobSyntax::Ripgrep,
            .files = claudeCodeFiles,
            .read = readClaudeCode,
            .parse = parseJsonSettings,
            .recognisesName = isClaudeCodeName,
            .recognisesText = isClaudeCodeText,
            .adviseClosing = adviseClosingInClaudeCode,
            .close = closeInClaudeCode,
            .exported = {.name = "claude-code",
                         .title = "Claude Code settings",
                         .fileName = "claude-settings.json",
                         .write = exportClaudeCode,
                         .merge = mergeClaudeCodeExport,
                         .forOneProject = "merge it into the project's .claude/settings.local.json"},
            .flagWaysOut = flagClaudeCodeWaysOut};
}

} // namespace grantscope
