#include "engine/dialects/claude_code/shell.h"

#include "engine/base/paths.h"
#include "engine/dialects/srt/path_lists.h"
#include "engine/policy/git/repository.h"

#include <algorithm>
#include <fmt/format.h>

namespace grantscope {
namespace {

void addSandboxLists(Reading& reading, const ClaudeSettings& settings, RuntimeListBuilder& builder) {
    const bool managedReadsOnly = settings.isManagedTrue("sandbox.filesystem.allowManagedReadPathsOnly");
    for (const ClaudeScope& scope : settings.scopes) {
        const Setting* sandbox = scope.root.member("sandbox");
        if (sandbox == nullptr)
            continue;
        const RuleId first = reading.rules.size();
        builder.addList(*sandbox, "denyRead", RuleKind::Deny, scope.pathBase);
        builder.addCredentials(*sandbox, scope.pathBase, !scope.isProjects());
        builder.addList(*sandbox, "allowWrite", RuleKind::Write, scope.pathBase);
        builder.addList(*sandbox, "denyWrite", RuleKind::DenyWrite, scope.pathBase);
        if (!managedReadsOnly || scope.name == "managed")
            builder.addList(*sandbox, "allowRead", RuleKind::Read, scope.pathBase);
        else if (const Setting* list = sandbox->find("filesystem.allowRead"))
            reading.flag(Flaw::Kind::NoEffect, list->place,
                         "allowRead has no effect: the managed settings allow only their own.");

        for (RuleId id = first; id < reading.rules.size() && scope.name == "user"; ++id) {
            const Rule& rule = reading.rules[id];
            const bool relative =
                rule.note.find("\"/") == std::string::npos && rule.note.find("\"~") == std::string::npos;
            if (relative && rule.state == RuleState::Missing)
                reading.flag(
                    rule.denies() ? Flaw::Kind::IdleDenial : Flaw::Kind::NoEffect, reading.placeOf(id),
                    fmt::format("{} has no effect on the project: in the user's settings a relative path "
                                "lies in {}; move it to the project's .claude/settings.json.",
                                rule.note, reading.machine.abbreviate(scope.pathBase)),
                    rule.path);
        }
    }
}

void addPermissionRules(Reading& reading, const std::vector<PermissionRule>& rules,
                        RuntimeListBuilder& builder) {
    for (const PermissionRule& rule : rules) {
        const Rule own = reading.rules[rule.rule];
        const bool everything = rule.anchor == "/" && rule.relative.empty();
        if (own.kind != RuleKind::Remark && own.kind != RuleKind::Read && !everything)
            builder.add(own.kind, "./" + rule.relative, rule.anchor, reading.placeOf(rule.rule),
                        own.note + " for the shell", true);
        if (rule.floats && own.kind == RuleKind::Deny)
            reading.flag(
                Flaw::Kind::Remark, reading.placeOf(rule.rule),
                fmt::format("{} covers every depth for the file tools, but for shell commands perhaps "
                            "only the top; Read(**/{}) is sure.",
                            own.note, rule.relative));
    }
}

void addClaudeProtections(Reading& reading, RuntimeListBuilder& builder) {
    const auto protect = [&](const std::string& directory, std::string_view name) {
        const std::string path = joinPath(directory, name);
        if (std::ranges::any_of(builder.lists.allowWrite,
                                [&path](const RuntimePath& root) { return isWithin(path, root.path); }))
            builder.addBuiltIn(RuleKind::DenyWrite, path,
                               fmt::format("Claude Code's own protection of {}", name));
    };
    for (std::string directory = reading.directory; directory != "/"; directory = parentPath(directory))
        for (const char* name : {".claude/settings.json", ".claude/settings.local.json", ".claude/skills",
                                 ".claude/agents", ".claude/commands", ".claude/hooks", ".claude/workflows",
                                 ".claude/scheduled_tasks.json", ".mcp.json"})
            protect(directory, name);
    for (const char* name : {"HEAD", "objects", "refs"})
        protect(reading.directory, name);
    for (const char* name : {"config", "hooks"})
        if (fileKind(joinPath(reading.directory, name)) != FileKind::Absent)
            protect(reading.directory, name);
    protect(parentPath(claudeHome(reading.machine)), baseName(claudeHome(reading.machine)));
    protect(reading.machine.home(), ".claude.json");
}

std::unique_ptr<ShellChannel> unconfinedShell(Reading& reading, const ClaudeSettings& settings,
                                              const Setting* cause) {
    const std::string why = cause != nullptr && cause->key == "disabled"
                                ? "sandbox.filesystem.disabled is true"
                                : "sandbox.enabled is not true";
    const RuleId first = reading.rules.size();
    RuntimeListBuilder unused(reading);
    addSandboxLists(reading, settings, unused);
    for (RuleId id = first; id < reading.rules.size(); ++id)
        reading.ignore(id, why);

    const std::string written = fmt::format("the lack of a sandbox: {}", why);
    auto shell = std::make_unique<ShellChannel>(reading.machine);
    shell->mountEverything(reading, cause != nullptr
                                        ? reading.add(RuleKind::Write, "/", cause->place, written)
                                        : reading.addBuiltIn(RuleKind::Write, "/", written));
    const bool deniesReads = std::ranges::any_of(
        reading.rules, [](const Rule& rule) { return rule.kind == RuleKind::Deny && rule.inForce(); });
    reading.flag(Flaw::Kind::WayOut, cause != nullptr ? cause->place : Place{reading.files.front().path},
                 fmt::format("Shell commands can read and write everything, since {}.{}", why,
                             deniesReads
                                 ? " A Read denial stops the file tools and a few commands such as cat, "
                                   "but no script or other program."
                                 : ""));
    return shell;
}

} // namespace

std::unique_ptr<ShellChannel> confineClaudeShell(Reading& reading, const ClaudeSettings& settings,
                                                 const std::vector<PermissionRule>& rules,
                                                 const std::vector<RuleId>& workingDirectories) {
    if (!settings.isTrue("sandbox.enabled"))
        return unconfinedShell(reading, settings, settings.value("sandbox.enabled"));
    if (settings.isTrue("sandbox.filesystem.disabled", false))
        return unconfinedShell(reading, settings, settings.value("sandbox.filesystem.disabled", false));

    RuntimeListBuilder builder(reading);
    builder.addBuiltIn(RuleKind::Write, reading.directory,
                       "the sandbox's access to the directory in which Claude Code starts");
    for (const RuleId id : std::span(workingDirectories).subspan(1)) {
        const Rule own = reading.rules[id];
        builder.add(RuleKind::Write, own.path, "/", reading.placeOf(id), own.note + " for the shell", true);
    }
    if (const std::optional<Repository> repository = findRepository(reading.machine, reading.directory);
        repository && repository->commonDirectory != repository->gitDirectory) {
        builder.addBuiltIn(RuleKind::Write, repository->commonDirectory,
                           "the sandbox's access to a worktree's shared .git");
        for (const char* name : {"hooks", "config"})
            builder.addBuiltIn(RuleKind::DenyWrite, joinPath(repository->commonDirectory, name),
                               "Claude Code's own protection of Git's hooks and configuration");
    }
    addSandboxLists(reading, settings, builder);
    addPermissionRules(reading, rules, builder);
    addClaudeProtections(reading, builder);
    return builder.finish();
}

} // namespace grantscope
