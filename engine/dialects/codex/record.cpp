#include "engine/dialects/codex/record.h"

#include "engine/dialects/codex/ways_out.h"
#include "engine/dialects/offline_command.h"
#include "engine/dialects/reading/glob.h"
#include "engine/dialects/reading/setting.h"

namespace grantscope {
namespace {

bool isCodexName(std::string_view path) {
    return path.ends_with(".toml");
}

} // namespace

Dialect codexDialect() {
    return {.name = "codex",
            .title = "Codex",
            .version = "0.177.3",
            .program = "codex",
            .takesOverrides = true,
            .patterns = GlobSyntax::Ripgrep,
            .files = codexFiles,
            .read = readCodex,
            .parse = parseTomlSettings,
            .recognisesName = isCodexName,
            .adviseClosing = adviseClosingInCodex,
            .close = closeInCodex,
            .exported = {.name = "codex",
                         .title = "Codex permissions",
                         .fileName = "codex-config.toml",
                         .write = exportCodex,
                         .everRun = true,
                         .commentMarker = "#",
                         .merge = mergeCodexExport,
                         .forOneProject = "merge it into the project's .codex/config.toml"},
            .flagWaysOut = flagCodexWaysOut,
            .offlineCommand = codexOfflineCommand};
}

} // namespace grantscope
