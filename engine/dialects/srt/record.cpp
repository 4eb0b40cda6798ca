#include "engine/dialects/srt/record.h"

#include "engine/dialects/editing/closing.h"
#include "engine/dialects/offline_command.h"
#include "engine/dialects/reading/glob.h"
#include "engine/dialects/reading/setting.h"
#include "engine/dialects/srt/shared_settings.h"
#include "engine/dialects/srt/ways_out.h"

#include <fmt/format.h>

namespace grantscope {
namespace {

std::string sandboxRuntimeAdvice(const ForeignPolicy& policy, const std::string& path) {
    const std::string denial = quotedSetting(runtimeSpellingOf(policy.machine(), path));
    const std::optional<Rule> cause = policy.decideFile(path, Access::Read).rule;
    const bool beatsDenial = cause && cause->source != builtInSource &&
                             (cause->real == path || cause->note == "filesystem.disabled");
    return inUserFile(
        policy,
        fmt::format("add {} to filesystem.denyRead{}", denial,
                    beatsDenial ? fmt::format(", and take out what opens it on line {}", cause->line) : ""));
}

void mergeSandboxRuntimeExport(SettingsChange& change, const std::string& exported,
                               const Elsewhere* elsewhere) {
    Json additions = Json::parse(exported);
    if (elsewhere != nullptr)
        limitToWhatWasOpen(additions["filesystem"], *elsewhere, ".");
    JsonEditor editor(change.after, change.file);
    editor.merge(additions);
    change.after = editor.text();
}

void closeInSandboxRuntime(const ForeignPolicy& policy, SettingsChange& change,
                           const std::vector<std::string>& paths) {
    JsonEditor editor(change.after, change.file);
    const Json none = Json::array();
    // srt does not start without these lists.
    editor.merge({{"network", {{"allowedDomains", none}, {"deniedDomains", none}}},
                  {"filesystem", {{"denyRead", none}, {"allowWrite", none}, {"denyWrite", none}}}});
    denyInFilesystem(editor, {}, policy, paths, change.notes);
    change.after = editor.text();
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
            .version = "0.0.84",
            .program = "srt",
            .patterns = GlobSyntax::Runtime,
            .files = sandboxRuntimeFiles,
            .read = readSandboxRuntime,
            .parse = parseJsonSettings,
            .recognisesName = isSandboxRuntimeName,
            .recognisesText = isSandboxRuntimeText,
            .adviseClosing = sandboxRuntimeAdvice,
            .close = closeInSandboxRuntime,
            .exported = {.name = "srt",
                         .title = "Sandbox Runtime settings",
                         .fileName = "srt-settings.json",
                         .write = exportSandboxRuntime,
                         .everRun = true,
                         .merge = mergeSandboxRuntimeExport,
                         .forOneProject = "save it with --output, and start srt with -s FILE"},
            .flagWaysOut = flagRuntimeWaysOut,
            .offlineCommand = runtimeOfflineCommand};
}

} // namespace grantscope
