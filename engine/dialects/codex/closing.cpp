#include "engine/dialects/editing/closing.h"

#include "engine/base/paths.h"
#include "engine/dialects/codex/permissions.h"
#include "engine/dialects/codex/record.h"
#include "engine/dialects/editing/toml_settings.h"

#include <algorithm>
#include <fmt/format.h>

// Only a profile can deny, so closing a path in Codex begins with finding or making one.
namespace grantscope {
namespace {

CodexSettings codexSettingsUnder(const Machine& machine, const SandboxOptions& options) {
    Reading reading(machine, options);
    return readCodexLayers(reading);
}

// What holds where no project's file and no flag has a say, which is what the user's file must keep meaning.
CodexSettings codexSettingsEverywhere(const ForeignPolicy& policy) {
    SandboxOptions options = policy.options();
    options.workspace = "/";
    options.profile.reset();
    options.overrides.clear();
    return codexSettingsUnder(policy.machine(), options);
}

// A name that Codex would take for a pattern, or would change, is denied by a pattern that matches it.
std::string codexDenialOf(const Machine& machine, const std::string& path) {
    std::string shown = machine.abbreviate(path);
    if (!hasGlobCharacter(shown) && shown.find_first_of(droppedFromCodexPaths) == std::string::npos)
        return shown;
    return withWildcardsFor(shown, fmt::format("*[]{{}}\\{}", droppedFromCodexPaths)) +
           (fileKind(path) == FileKind::Directory ? "/**" : "");
}

std::vector<TomlEntry> entriesOfWorkspaceWrite(const Machine& machine, const Setting& merged) {
    std::vector<TomlEntry> entries;
    for (const Setting& root : merged.itemsAt("sandbox_workspace_write.writable_roots"))
        if (const std::string path =
                machine.abbreviate(expandTilde(machine, root.text, parentPath(root.place.file)));
            !hasGlobCharacter(root.text) && std::ranges::count(entries, path, &TomlEntry::key) == 0)
            entries.push_back({path, R"("write")"});
    if (merged.isTrue("sandbox_workspace_write.exclude_slash_tmp"))
        entries.push_back({":slash_tmp", R"("read")"});
    if (merged.isTrue("sandbox_workspace_write.exclude_tmpdir_env_var"))
        entries.push_back({":tmpdir", R"("read")"});
    return entries;
}

// Selects a new profile that admits no more than the mode did, anywhere. Gives its name.
std::string addCodexProfile(const Machine& machine, const CodexSettings& settings, SettingsChange& change) {
    const auto set = [&change](const TomlKeys& table, const std::vector<TomlEntry>& entries) {
        change.after = withTomlEntries(change.after, change.file, table, entries);
    };
    std::string name = "guarded";
    for (int number = 2;
         std::ranges::any_of(settings.merged.itemsAt("permissions"),
                             [&name](const Setting& taken) { return taken.key.starts_with(name); });
         ++number)
        name = fmt::format("guarded{}", number);
    const std::string selected = settings.selector ? settings.selector->text : ":read-only";
    const bool isMode = settings.selector && settings.selector->key == "sandbox_mode";
    const bool isFull = selected.ends_with("danger-full-access");
    const std::string parent = isFull || selected == "workspace-write" ? ":workspace"
                               : isMode                                ? ":read-only"
                                                                       : selected;
    change.after = withoutTomlEntries(change.after, change.file, {},
                                      [](const Setting& entry) { return entry.key == "sandbox_mode"; });
    set({}, {{"default_permissions", quotedSetting(name)}});
    set({"permissions", name}, {{"extends", quotedSetting(parent)}});
    if (isMode && selected == "workspace-write") {
        set({"permissions", name, "filesystem"}, entriesOfWorkspaceWrite(machine, settings.merged));
        if (settings.merged.isTrue("sandbox_workspace_write.network_access"))
            set({"permissions", name, "network"}, {{"enabled", "true"}});
    }
    if (isFull)
        change.notes.emplace_back(
            "Full access can deny nothing, so it becomes :workspace: commands write only "
            "the project and temporary directories, and are offline.");
    if (settings.selector)
        return name;
    // With no mode, only the projects that Codex lists are writable. One profile cannot say that.
    set({"permissions", name + "-write"}, {{"extends", quotedSetting(name)}});
    set({"permissions", name + "-write", "filesystem"},
        {{":workspace_roots", R"("write")"}, {":slash_tmp", R"("write")"}, {":tmpdir", R"("write")"}});
    change.notes.push_back(fmt::format(
        "With no mode, Codex wrote only in the projects that it lists, which a profile cannot say. So "
        "that no other becomes writable, all are now read-only. To write in one, put "
        R"(default_permissions = "{}-write" in its .codex/config.toml; at the top of your own file, )"
        "that line lets it write in all.",
        name));
    return name;
}

void denyInCodexProfile(const ForeignPolicy& policy, SettingsChange& change, const std::string& profile,
                        const std::vector<std::string>& paths) {
    const TomlKeys table{"permissions", profile, "filesystem"};
    // A grant inside would open it again, and a denial inside would stop the start.
    change.after = withoutTomlEntries(change.after, change.file, table, [&](const Setting& entry) {
        return (entry.key.starts_with('/') || entry.key.starts_with('~')) &&
               namesOneOf(policy, entry.key, paths);
    });
    std::vector<TomlEntry> denials;
    for (const std::string& path : paths)
        if (std::string key = codexDenialOf(policy.machine(), path);
            !hasGlobCharacter(key) || std::ranges::count(denials, key, &TomlEntry::key) == 0)
            denials.push_back({std::move(key), R"("deny")"});
    change.after = withTomlEntries(change.after, change.file, table, denials);
}

} // namespace

std::string adviseClosingInCodex(const ForeignPolicy& policy, const std::string& path) {
    const std::string denial = quotedSetting(codexDenialOf(policy.machine(), path));
    if (const std::optional<Place>& cause = policy.overruledAt())
        return fmt::format(
            "{} decides the permissions, so your own file cannot deny anything. An administrator "
            "can add a path such as {} to deny_read under [permissions.filesystem] in {}.",
            cause->text(policy.machine()), denial,
            joinPath(policy.options().systemDirectory, "codex/requirements.toml"));
    const std::optional<Rule> opener = policy.decideByChannel(path, Access::Read).front().decision.rule;
    const bool isOverridden =
        opener && isFromAnotherFile(policy, *opener) &&
        std::ranges::find(policy.files(), opener->source, &SettingsFile::path)->scope != "system";
    if (isOverridden &&
        (opener->note.starts_with("sandbox_mode") || opener->note.starts_with("default_permissions")))
        return fmt::format(
            R"({} switches your own profile off. Take it out, and add {} = "deny" to that profile.)",
            Place{opener->source, opener->line}.text(policy.machine()), denial);
    return inUserFile(
        policy, fmt::format(R"(add {} = "deny" to the filesystem table of a selected profile)", denial));
}

void closeInCodex(const ForeignPolicy& policy, SettingsChange& change,
                  const std::vector<std::string>& paths) {
    const CodexSettings everywhere = codexSettingsEverywhere(policy);
    std::vector<std::string> usual = everywhere.editableProfiles();
    if (usual.empty() && !everywhere.overruledBy)
        usual = {addCodexProfile(policy.machine(), everywhere, change)};
    if (!usual.empty())
        denyInCodexProfile(policy, change, usual.front(), paths);

    // A project or a flag may select another profile, which does not inherit those denials.
    const std::vector<std::string> here =
        codexSettingsUnder(policy.machine(), policy.options()).editableProfiles();
    if (!here.empty() && (usual.empty() || std::ranges::count(here, usual.front()) == 0))
        denyInCodexProfile(policy, change, here.front(), paths);
}

} // namespace grantscope
