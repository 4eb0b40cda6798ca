#include "engine/base/json.h"
#include "engine/base/paths.h"
#include "engine/dialects/claude_code/scopes.h"
#include "engine/policy/git/repository.h"

#include <algorithm>
#include <fmt/format.h>

// A stronger scope usually wins and lists unite, but some settings count only from some scopes, and the
// managed ones can take the say from the others.
namespace grantscope {
namespace {

// What cannot be read counts as trust, which is the wider reading.
bool claudeTrustsProject(const Reading& reading) {
    const Machine& machine = reading.machine;
    const std::string file = realPath(
        joinPath(machine.pathVariable("CLAUDE_CONFIG_DIR").value_or(machine.home()), ".claude.json"));
    if (fileKind(file) == FileKind::Absent)
        return false;
    const Json state = Json::parse(readRegularFile(file, 64 * mebibyte).value_or(""), nullptr, false);
    if (!state.is_object())
        return true;
    const std::optional<Repository> repository = findRepository(machine, reading.directory);
    const auto projects = state.find("projects");
    if (projects == state.end())
        return false;
    for (const auto& project : projects->items()) {
        const auto accepted = project.value().find("hasTrustDialogAccepted");
        if (accepted == project.value().end() || *accepted != true || !project.key().starts_with('/'))
            continue;
        const std::string trusted = realPath(project.key());
        if (isWithin(reading.directory, trusted) ||
            (repository && isWithin(repository->commonDirectory, trusted)))
            return true;
    }
    return false;
}

class ClaudeScopeLimiter {
public:
    ClaudeScopeLimiter(Reading& reading, ClaudeSettings& settings) : reading_(reading), settings_(settings) {}

    void limit(ClaudeScope& scope) {
        if (scope.name == "managed")
            return;
        if (scope.isProjects())
            limitProject(scope);
        if (managed("sandbox.filesystem") != nullptr || managedIs("sandbox.credentials.preset", "standard"))
            drop(scope, "sandbox.filesystem.disabled", "true", "the managed settings limit files");
        if (managedIs("sandbox.credentials.preset", "standard"))
            drop(scope, "sandbox.credentials.preset", "none", "the managed settings choose the preset");
        if (settings_.isManagedTrue("sandbox.filesystem.allowManagedReadPathsOnly"))
            drop(scope, "sandbox.filesystem.allowRead", "", "the managed settings allow only their own");
        scope.rulesCount = !settings_.isManagedTrue("allowManagedPermissionRulesOnly");
        for (const char* list : {"permissions.deny", "permissions.ask", "permissions.allow"})
            if (!scope.rulesCount && !scope.root.itemsAt(list).empty())
                reading_.flag(
                    std::string_view(list).ends_with("deny") ? Flaw::Kind::IdleDenial : Flaw::Kind::NoEffect,
                    scope.root.find(list)->place,
                    fmt::format("{} has no effect on the file tools: the managed settings allow only "
                                "their own rules. Only the shell's sandbox still takes its paths.",
                                list));
    }

private:
    const Setting* managed(std::string_view key) const {
        const Setting* last = nullptr;
        for (const ClaudeScope& scope : settings_.scopes)
            if (scope.name == "managed" && scope.root.find(key) != nullptr)
                last = scope.root.find(key);
        return last;
    }

    bool managedIs(std::string_view key, std::string_view value) const {
        return managed(key) != nullptr && managed(key)->text == value;
    }

    // Takes the key out if it has that value; a list has the empty one.
    void drop(ClaudeScope& scope, std::string_view key, std::string_view value, std::string_view why) {
        if (scope.root.find(key) != nullptr && scope.root.textAt(key) == value)
            reading_.flag(Flaw::Kind::NoEffect, scope.root.take(key).value().place,
                          fmt::format("{} has no effect: {}.", key, why));
    }

    void limitProject(ClaudeScope& scope) {
        constexpr std::string_view notHere = "a project's file cannot set it";
        drop(scope, "sandbox.filesystem.disabled", "true", notHere);
        drop(scope, "sandbox.network.strictAllowlist", "true", notHere);
        drop(scope, "sandbox.credentials.preset", "none", notHere);
        if (const Setting* retry = settings_.value("sandbox.allowUnsandboxedCommands", false);
            retry != nullptr && retry->text == "false")
            drop(scope, "sandbox.allowUnsandboxedCommands", "true",
                 retry->place.text(reading_.machine) + " turns it off");
        if (managedIs("sandbox.allowUnsandboxedCommands", "false")) {
            constexpr std::string_view strict = "the managed settings let no project loosen the sandbox";
            scope.widensShell = false;
            drop(scope, "sandbox.enabled", "false", strict);
            for (const char* list : {"sandbox.excludedCommands", "sandbox.filesystem.allowRead",
                                     "sandbox.filesystem.allowWrite", "sandbox.filesystem.allow"})
                drop(scope, list, "", strict);
        }
        const Setting* widening = scope.root.find("permissions.allow");
        widening = widening != nullptr ? widening : scope.root.find("permissions.additionalDirectories");
        if (scope.name != "project" || widening == nullptr || claudeTrustsProject(reading_))
            return;
        scope.widensTools = false;
        reading_.flag(
            Flaw::Kind::Remark, widening->place,
            "The project is not trusted, so its allow rules and directories widen only the shell. Once "
            "it is, they widen the file tools too.");
    }

    Reading& reading_;
    const ClaudeSettings& settings_;
};

} // namespace

void limitClaudeScopes(Reading& reading, ClaudeSettings& settings) {
    ClaudeScopeLimiter limiter(reading, settings);
    for (ClaudeScope& scope : settings.scopes)
        limiter.limit(scope);
    if (const char* key = "allowManagedPermissionRulesOnly"; settings.isManagedTrue(key))
        reading.overruledAt = settings.value(key)->place;
}

} // namespace grantscope
