#include "engine/dialects/srt/record.h"

#include "engine/dialects/offline_command.h"
#include "engine/dialects/reading/glob.h"
#include "engine/dialects/reading/setting.h"
#include "engine/dialects/srt/shared_settings.h"
#include "engine/dialects/srt/ways_out.h"

#include <fmt/format.h>

namespace grantscope {
namespace {

std::string sandboxRuntimeAdvice(const ForeignPolicy& policy, const std::string& path) {
    return fmt::format("add {} to filesystem.denyRead", quotedSetting(policy.machine().abbreviate(path)));
}

std::string closedInSandboxRuntime(const ForeignPolicy& policy, std::string text,
                                   const std::vector<std::string>& paths) {
    JsonEditor editor(std::move(text), policy.userFile());
    const Json none = Json::array();
    // srt does not start without these lists.
    editor.merge({{"network", {{"allowedDomains", none}, {"deniedDomains", none}}},
                  {"filesystem", {{"denyRead", none}, {"allowWrite", none}, {"denyWrite", none}}}});
    denyInFilesystem(editor, {"filesystem"}, policy, paths);
    return editor.text();
}

bool isSandboxRuntimeName(std::string_view path) {
    return path.ends_with("srt-settings.json");
}

bool isSandboxRuntimeText(std::string_view /*path*/, std::string_view /*text*/, const Setting* json) {
    return json != nullptr &&
           (json->member("filesystem") != nullptr || json->find("network.allowedDomains") != nullptr);
}

} // namespace

Dialect sandboxRuntimeDialect() {
    return {.name = "srt",
            .title = "srt",
            .version = "0.0.78",
            .measured = true,
            .program = "srt",
            .patterns = GlobSyntax::Runtime,
            .files = sandboxRuntimeFiles,
            .read = readSandboxRuntime,
            .parse = parseJsonSettings,
            .recognisesName = isSandboxRuntimeName,
            .recognisesText = isSandboxRuntimeText,
            .adviseClosing = sandboxRuntimeAdvice,
            .close = closedInSandboxRuntime,
            .exported = {.name = "srt",
                         .title = "Sandbox Runtime settings",
                         .fileName = "srt-settings.json",
                         .write = exportSandboxRuntime,
                         .everRun = true,
                         .merge = mergeJsonExport},
            .flagWaysOut = flagRuntimeWaysOut,
            .offlineCommand = runtimeOfflineCommand};
}

} // namespace grantscope
