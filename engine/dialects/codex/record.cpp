#include "engine/dialects/codex/record.h"

#include "engine/base/paths.h"
#include "engine/dialects/codex/layers.h"
#include "engine/dialects/codex/ways_out.h"
#include "engine/dialects/editing/closing.h"
#include "engine/dialects/editing/toml_settings.h"
#include "engine/dialects/offline_command.h"
#include "engine/dialects/reading/glob.h"

#include <fmt/format.h>

namespace grantscope {
namespace {

// Only a profile can deny, so a mode becomes a profile that admits the same. Gives the profile's name.
std::string ensureCodexProfile(const ForeignPolicy& policy, std::string& text) {
    Reading reading(policy.machine(), policy.options());
    const CodexSettings settings = readCodexLayers(reading);
    const std::string selected = settings.selector          ? settings.selector->text
                                 : settings.projectIsListed ? ":workspace"
                                                            : ":read-only";
    if (settings.selector && settings.selector->key == "default_permissions" && !selected.starts_with(':'))
        return selected;

    const std::string name = "guarded";
    const std::string& file = policy.userFile();
    const Setting& merged = settings.merged;
    text =
        withoutTomlEntries(text, file, {}, [](const Setting& entry) { return entry.key == "sandbox_mode"; });
    text = withTomlEntries(text, file, {}, {{"default_permissions", quotedSetting(name)}});
    text = withTomlEntries(
        text, file, {"permissions", name},
        {{"extends", selected.ends_with("read-only") ? R"(":read-only")" : R"(":workspace")"}});
    if (selected != "workspace-write")
        return name;
    std::vector<TomlEntry> roots;
    for (const Setting& root : merged.itemsAt("sandbox_workspace_write.writable_roots"))
        if (!hasGlobCharacter(root.text))
            roots.push_back(
                {policy.machine().abbreviate(expandTilde(policy.machine(), root.text, parentPath(file))),
                 R"("write")"});
    if (merged.isTrue("sandbox_workspace_write.exclude_slash_tmp"))
        roots.push_back({":slash_tmp", R"("read")"});
    if (merged.isTrue("sandbox_workspace_write.exclude_tmpdir_env_var"))
        roots.push_back({":tmpdir", R"("read")"});
    text = withTomlEntries(text, file, {"permissions", name, "filesystem"}, roots);
    if (merged.isTrue("sandbox_workspace_write.network_access"))
        text = withTomlEntries(text, file, {"permissions", name, "network"}, {{"enabled", "true"}});
    return name;
}

std::string closedInCodex(const ForeignPolicy& policy, std::string text,
                          const std::vector<std::string>& paths) {
    const TomlKeys table{"permissions", ensureCodexProfile(policy, text), "filesystem"};
    // A grant inside would open it again, and a denial inside would stop the start.
    text = withoutTomlEntries(text, policy.userFile(), table, [&](const Setting& entry) {
        return (entry.key.starts_with('/') || entry.key.starts_with('~')) &&
               namesOneOf(policy, entry.key, paths);
    });
    std::vector<TomlEntry> denials;
    denials.reserve(paths.size());
    for (const std::string& path : paths)
        denials.push_back({policy.machine().abbreviate(path), R"("deny")"});
    return withTomlEntries(text, policy.userFile(), table, denials);
}

std::string codexAdvice(const ForeignPolicy& policy, const std::string& path) {
    return fmt::format("add {} = \"deny\" to the filesystem table of a selected profile",
                       quotedSetting(policy.machine().abbreviate(path)));
}

bool isCodexName(std::string_view path) {
    return path.ends_with(".toml");
}

} // namespace

Dialect codexDialect() {
    return {.name = "codex",
            .title = "Codex",
            .version = "0.177.3",
            .measured = true,
            .program = "codex",
            .takesOverrides = true,
            .patterns = GlobSyntax::Ripgrep,
            .files = codexFiles,
            .read = readCodex,
            .parse = parseTomlSettings,
            .recognisesName = isCodexName,
            .adviseClosing = codexAdvice,
            .close = closedInCodex,
            .exported = {.name = "codex",
                         .title = "Codex permissions",
                         .fileName = "codex-config.toml",
                         .write = exportCodex,
                         .everRun = true,
                         .commentMarker = "#",
                         .merge = mergeCodexExport},
            .flagWaysOut = flagCodexWaysOut,
            .offlineCommand = codexOfflineCommand};
}

} // namespace grantscope
