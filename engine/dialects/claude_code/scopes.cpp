#include "engine/dialects/claude_code/scopes.h"

#include "engine/base/error.h"
#include "engine/base/paths.h"
#include "engine/dialects/claude_code/mode.h"
#include "engine/dialects/claude_code/record.h"
#include "engine/dialects/reading/shapes.h"
#include "engine/policy/git/repository.h"

#include <algorithm>

namespace grantscope {
namespace {

constexpr auto claudeShapes = std::to_array<KeyShape>({
    {"", Shape::OpenTable},
    {"permissions", Shape::OpenTable},
    {"permissions.allow", Shape::Texts},
    {"permissions.ask", Shape::Texts},
    {"permissions.deny", Shape::Texts},
    {"permissions.additionalDirectories", Shape::Texts},
    {"permissions.defaultMode", Shape::Text},
    {"permissions.blockReadsOutsideWorkingDirectories", Shape::Flag},
    {"permissions.blockWritesOutsideWorkingDirectories", Shape::Flag},
    {"permissions.denyInsteadOfPrompting", Shape::Flag},
    {"permissions.disableBypassPermissionsMode", Shape::Text},
    {"useAutoModeDuringPlan", Shape::Flag},
    {"allowManagedPermissionRulesOnly", Shape::Flag},
    {"sandbox", Shape::OpenTable},
    {"sandbox.enabled", Shape::Flag},
    {"sandbox.failIfUnavailable", Shape::Flag},
    {"sandbox.allowUnsandboxedCommands", Shape::Flag},
    {"sandbox.autoAllowBashIfSandboxed", Shape::Flag},
    {"sandbox.excludedCommands", Shape::Texts},
    {"sandbox.enableWeakerNestedSandbox", Shape::Flag},
    {"sandbox.filesystem", Shape::Table},
    {"sandbox.filesystem.denyRead", Shape::Texts},
    {"sandbox.filesystem.allowRead", Shape::Texts},
    {"sandbox.filesystem.allowWrite", Shape::Texts},
    {"sandbox.filesystem.denyWrite", Shape::Texts},
    {"sandbox.filesystem.allow", Shape::List},
    {"sandbox.filesystem.deny", Shape::List},
    {"sandbox.filesystem.ask", Shape::List},
    {"sandbox.filesystem.disabled", Shape::Flag},
    {"sandbox.filesystem.allowManagedReadPathsOnly", Shape::Flag},
    {"sandbox.network", Shape::OpenTable},
    {"sandbox.network.allowedDomains", Shape::Texts},
    {"sandbox.network.deniedDomains", Shape::Texts},
    {"sandbox.network.allowUnixSockets", Shape::Texts},
    {"sandbox.network.allowAllUnixSockets", Shape::Flag},
    {"sandbox.network.allowLocalBinding", Shape::Flag},
    {"sandbox.network.strictAllowlist", Shape::Flag},
    {"sandbox.credentials", Shape::OpenTable},
    {"sandbox.credentials.preset", Shape::Text},
    {"sandbox.credentials.files", Shape::Tables},
});

std::optional<Setting> readClaudeFile(Reading& reading, const SettingsFile& file) {
    const std::optional<std::string> text = reading.open(file.path, file.scope);
    if (!text)
        return std::nullopt;
    Setting root = parseJsonSettings(*text, file.path);
    const std::optional<Place> comment = firstJsonComment(*text, file.path);
    if (comment)
        reading.flag(Flaw::Kind::Malformed, *comment,
                     "Claude Code reads strict JSON, which has no comments.");
    // A bad value costs the administrator's file only that value, and any other file all that it says.
    const bool isManaged = file.scope == "managed";
    const Flaw::Kind wrong = isManaged ? Flaw::Kind::IdleDenial : Flaw::Kind::Malformed;
    bool sound = checkShapes(reading, root, claudeShapes, wrong);
    if (const Setting* mode = root.find("permissions.defaultMode"); mode != nullptr)
        if (const std::optional<std::string> problem = claudeModeProblem(mode->text)) {
            reading.flag(wrong, mode->place, *problem);
            root.take("permissions.defaultMode");
            sound = false;
        }
    if ((sound || isManaged) && !comment)
        return root;
    reading.skipLastFile("it is malformed");
    return std::nullopt;
}

} // namespace

const Setting* ClaudeSettings::value(std::string_view dottedPath, bool projectsCount) const {
    const Setting* strongest = nullptr;
    for (const ClaudeScope& scope : scopes)
        if (const Setting* own = scope.root.find(dottedPath); own && (projectsCount || !scope.isProjects()))
            strongest = own;
    return strongest;
}

bool ClaudeSettings::isTrue(std::string_view dottedPath, bool projectsCount) const {
    const Setting* setting = value(dottedPath, projectsCount);
    return setting != nullptr && setting->text == "true";
}

const Setting* ClaudeSettings::firstTrue(std::string_view dottedPath) const {
    const auto found = std::ranges::find_if(
        scopes, [dottedPath](const ClaudeScope& scope) { return scope.root.isTrue(dottedPath); });
    return found != scopes.end() ? found->root.find(dottedPath) : nullptr;
}

bool ClaudeSettings::isManagedTrue(std::string_view dottedPath) const {
    return std::ranges::any_of(scopes, [dottedPath](const ClaudeScope& scope) {
        return scope.name == "managed" && scope.root.isTrue(dottedPath);
    });
}

std::string claudeHome(const Machine& machine) {
    return machine.pathVariable("CLAUDE_CONFIG_DIR").value_or(joinPath(machine.home(), ".claude"));
}

std::vector<SettingsFile> claudeCodeFiles(const Reading& reading) {
    const std::optional<Repository> repository = findRepository(reading.machine, reading.directory);
    const std::string usual = joinPath(claudeHome(reading.machine), "settings.json");
    const std::string managed = joinPath(reading.options.systemDirectory, "claude-code/managed-settings");
    std::vector<SettingsFile> files{
        {joinPath(reading.directory, ".claude/settings.json"), "project"},
        {joinPath(repository ? repository->root : reading.directory, ".claude/settings.local.json"),
         "local"}};
    if (repository && repository->commonDirectory != repository->gitDirectory &&
        baseName(repository->commonDirectory) == ".git")
        files.push_back(
            {joinPath(parentPath(repository->commonDirectory), ".claude/settings.local.json"), "local"});
    files.push_back({managed + ".json", "managed"});
    for (const DirectoryEntry& entry : listDirectory(managed + ".d"))
        if (entry.name.ends_with(".json"))
            files.push_back({joinPath(managed + ".d", entry.name), "managed"});
    std::erase_if(files,
                  [&usual](const SettingsFile& file) { return realPath(file.path) == realPath(usual); });

    // A file that is named and has a scope of its own here keeps that scope.
    const std::string named = reading.userFile(usual);
    if (reading.options.alone)
        files.clear();
    const bool hasScope = std::ranges::any_of(
        files, [&named](const SettingsFile& file) { return realPath(file.path) == realPath(named); });
    files.insert(files.begin(), {hasScope ? usual : named, "user"});
    return files;
}

ClaudeSettings readClaudeScopes(Reading& reading) {
    ClaudeSettings settings;
    for (const SettingsFile& file : claudeCodeFiles(reading)) {
        try {
            if (std::optional<Setting> root = readClaudeFile(reading, file))
                settings.scopes.push_back(
                    {file.scope, std::move(*root),
                     file.scope == "user" ? claudeHome(reading.machine) : reading.directory});
        } catch (const InputError& error) {
            if (reading.options.file && realPath(reading.userFile({})) == realPath(file.path))
                throw;
            const Problem& problem = error.problems().front();
            reading.flag(Flaw::Kind::Malformed, {file.path, problem.line, problem.column}, problem.message);
            reading.skipLastFile("it is malformed");
        }
    }
    limitClaudeScopes(reading, settings);
    return settings;
}

} // namespace grantscope
