#include "engine/dialects/claude_code/record.h"

#include "engine/base/paths.h"
#include "engine/dialects/claude_code/spelling.h"
#include "engine/dialects/claude_code/ways_out.h"
#include "engine/dialects/reading/glob.h"
#include "engine/dialects/reading/setting.h"
#include "engine/dialects/srt/shared_settings.h"

#include <fmt/format.h>

namespace grantscope {
namespace {

std::string claudeAdvice(const ForeignPolicy& policy, const std::string& path) {
    std::string enable = "set sandbox.enabled to true";
    const bool unconfined = policy.shellReachAt("/") == Reach::Write;
    if (unconfined && isDenial(policy.decideByChannel(path, Access::Read).back().decision.reason))
        return enable;
    return fmt::format("{}add {} to permissions.deny", unconfined ? enable + " and " : "",
                       claudeRuleFor("Read", policy.machine(), path));
}

std::string closedInClaudeCode(const ForeignPolicy& policy, std::string text,
                               const std::vector<std::string>& paths) {
    JsonEditor editor(std::move(text), policy.userFile());
    editor.merge({{"sandbox", {{"enabled", true}}}});
    denyInFilesystem(editor, {"sandbox", "filesystem"}, policy, paths);
    Json rules = Json::array();
    for (const std::string& path : paths)
        rules.push_back(claudeRuleFor("Read", policy.machine(), path));
    editor.merge({{"permissions", {{"deny", rules}}}});
    return editor.text();
}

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
            .version = "2.1.240",
            .program = "claude",
            .patterns = GlobSyntax::Ripgrep,
            .files = claudeCodeFiles,
            .read = readClaudeCode,
            .parse = parseJsonSettings,
            .recognisesName = isClaudeCodeName,
            .recognisesText = isClaudeCodeText,
            .adviseClosing = claudeAdvice,
            .close = closedInClaudeCode,
            .exported = {.name = "claude-code",
                         .title = "Claude Code settings",
                         .fileName = "claude-settings.json",
                         .write = exportClaudeCode,
                         .merge = mergeJsonExport},
            .flagWaysOut = flagClaudeCodeWaysOut};
}

} // namespace grantscope
