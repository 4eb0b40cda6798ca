#include "engine/dialects/claude_code/shell.h"

#include "engine/base/paths.h"
#include "engine/policy/git/repository.h"

#include <algorithm>
#include <fmt/format.h>

namespace grantscope {
namespace {

// A project's grant opens nothing inside the administrator's denials or the credential stores. Anyone else's
// does.
void markFirmSince(RuleId first, const Reading& reading, const ClaudeScope& scope, RuntimeLists& lists) {
    for (RuleId id = first; id < reading.rules.size(); ++id)
        if (reading.rules[id].admits() ? !scope.isProjects() : scope.name == "managed")
            lists.firm.insert(id);
}

// `allow`, `deny` and `ask` take a path, or a table with one or more and an `access`. What `ask` names stays
// closed, and nobody is asked. Gives the directories in which no grant of writes counts.
std::vector<RuntimePath> addAccessLists(const Reading& reading, const Setting& sandbox,
                                        const std::string& base, RuntimeListBuilder& builder) {
    std::vector<RuntimePath> closed;
    for (const std::string_view list : {"allow", "deny", "ask"})
        for (const Setting& entry : sandbox.itemsAt(fmt::format("filesystem.{}", list))) {
            const Setting& named = entry.member("path") != nullptr ? *entry.member("path") : entry;
            const std::string_view access = entry.textAt("access");
            const RuleKind kind = list == "allow"
                                      ? (access == "read" ? RuleKind::Read : RuleKind::Write)
                                      : (access == "write" ? RuleKind::DenyWrite : RuleKind::Deny);
            for (const Setting& path :
                 named.type == Setting::Type::List ? named.children : std::vector{named}) {
                if (path.text.empty())
                    continue;
                const RuleId id =
                    builder.add(kind, path.text, base, path.place,
                                fmt::format("filesystem.{} {}", list, quotedSetting(path.text)));
                if (kind == RuleKind::Deny)
                    closed.push_back({reading.rules[id].real, id});
            }
        }
    return closed;
}

std::vector<RuntimePath> addSandboxLists(Reading& reading, const ClaudeSettings& settings,
                                         RuntimeListBuilder& builder) {
    std::vector<RuntimePath> closed;
    for (const ClaudeScope& scope : settings.scopes) {
        const Setting* sandbox = scope.root.member("sandbox");
        if (sandbox == nullptr)
            continue;
        const RuleId first = reading.rules.size();
        builder.addList(*sandbox, "denyRead", RuleKind::Deny, scope.pathBase);
        builder.addCredentials(*sandbox, scope.pathBase, !scope.isProjects());
        builder.addList(*sandbox, "allowWrite", RuleKind::Write, scope.pathBase);
        builder.addList(*sandbox, "denyWrite", RuleKind::DenyWrite, scope.pathBase);
        builder.addList(*sandbox, "allowRead", RuleKind::Read, scope.pathBase);
        std::ranges::move(addAccessLists(reading, *sandbox, scope.pathBase, builder),
                          std::back_inserter(closed));
        markFirmSince(first, reading, scope, builder.lists);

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
    return closed;
}

void addPermissionRules(Reading& reading, const ClaudeSettings& settings,
                        const std::vector<PermissionRule>& rules, RuntimeListBuilder& builder) {
    for (const PermissionRule& rule : rules) {
        const Rule own = reading.rules[rule.rule];
        const ClaudeScope& scope = settings.scopes[rule.scope];
        const bool deniesEverything = own.denies() && rule.anchor == "/" && rule.relative.empty();
        if (own.kind == RuleKind::Remark || own.kind == RuleKind::Read || rule.isBare || deniesEverything ||
            (own.admits() && !scope.widensShell))
            continue;
        const RuleId id = builder.add(own.kind, "./" + rule.relative, rule.anchor, reading.placeOf(rule.rule),
                                      own.note + " for the shell", true);
        if (own.admits() && !scope.isProjects())
            builder.lists.firm.insert(id);
        if (rule.floats && own.kind == RuleKind::Deny && rule.bindsTools)
            reading.flag(
                Flaw::Kind::Remark, reading.placeOf(rule.rule),
                fmt::format("{} covers every depth for the file tools, but for shell commands only the "
                            "top; Read(**/{}) covers every depth for both.",
                            own.note, rule.relative));
    }
}

void protectIfWritable(RuntimeListBuilder& builder, const std::string& directory, std::string_view name) {
    const std::string path = joinPath(directory, name);
    if (std::ranges::any_of(builder.lists.allowWrite,
                            [&path](const RuntimePath& root) { return isWithin(path, root.path); }))
        builder.addBuiltIn(RuleKind::DenyWrite, path,
                           fmt::format("Claude Code's own protection of {}", name));
}

void addWorkingDirectories(Reading& reading, const ClaudeSettings& settings, RuntimeListBuilder& builder) {
    builder.lists.firm.insert(
        builder.addBuiltIn(RuleKind::Write, reading.directory,
                           "the sandbox's access to the directory in which Claude Code starts"));
    for (const ClaudeScope& scope : settings.scopes)
        for (const Setting& entry : scope.root.itemsAt("permissions.additionalDirectories")) {
            if (!scope.widensShell)
                continue;
            const RuleId id = builder.addName(
                RuleKind::Write, entry.text, reading.directory, entry.place,
                fmt::format("additionalDirectories {} for the shell", quotedSetting(entry.text)));
            reading.keepQuiet(id);
            markFirmSince(id, reading, scope, builder.lists);
            protectIfWritable(builder, std::string(reading.rules[id].path), ".mcp.json");
        }
    const std::optional<Repository> repository = findRepository(reading.machine, reading.directory);
    if (!repository || repository->commonDirectory == repository->gitDirectory)
        return;
    builder.lists.firm.insert(builder.addBuiltIn(RuleKind::Write, repository->commonDirectory,
                                                 "the sandbox's access to a worktree's shared .git"));
    for (const char* name : {"hooks", "config"})
        protectIfWritable(builder, repository->commonDirectory, name);
    for (const char* name : {"commondir", "config.worktree"})
        protectIfWritable(builder, repository->gitDirectory, name);
}

void addClaudeProtections(const Reading& reading, RuntimeListBuilder& builder) {
    for (std::string directory = reading.directory; directory != "/"; directory = parentPath(directory))
        for (const char* name : {".claude/settings.json", ".claude/settings.local.json", ".claude/skills",
                                 ".claude/agents", ".claude/commands", ".claude/hooks", ".claude/workflows",
                                 ".claude/scheduled_tasks.json", ".mcp.json"})
            protectIfWritable(builder, directory, name);
    for (const char* name : {"HEAD", "objects", "refs"})
        protectIfWritable(builder, reading.directory, name);
    for (const char* name : {"settings.json", "CLAUDE.md", "hooks"})
        protectIfWritable(builder, claudeHome(reading.machine), name);
    for (const char* name : {".claude.json", ".gitconfig", ".config/git/config", ".mcp.json"})
        protectIfWritable(builder, reading.machine.home(), name);
}

void hideUserDirectories(Reading& reading, const Setting& block, RuntimeListBuilder& builder) {
    for (const char* directory : {"~", "/home", "/mnt", "/srv"})
        reading.keepQuiet(builder.addName(RuleKind::Deny, directory, "/", block.place, block.key));
    builder.addBuiltIn(RuleKind::Read, reading.machine.locate("~/.gitconfig"),
                       "Claude Code's exception for Git's configuration");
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
                                                 const std::vector<PermissionRule>& rules) {
    if (!settings.isTrue("sandbox.enabled"))
        return unconfinedShell(reading, settings, settings.value("sandbox.enabled"));
    if (settings.isTrue("sandbox.filesystem.disabled"))
        return unconfinedShell(reading, settings, settings.value("sandbox.filesystem.disabled"));

    RuntimeListBuilder builder(reading);
    builder.lists.readsCoverWriteRoots = false;
    addWorkingDirectories(reading, settings, builder);
    const std::vector<RuntimePath> closed = addSandboxLists(reading, settings, builder);
    addPermissionRules(reading, settings, rules, builder);
    std::erase_if(builder.lists.allowWrite, [&](const RuntimePath& root) {
        const auto around = std::ranges::find_if(
            closed, [&root](const RuntimePath& denial) { return isWithin(root.path, denial.path); });
        if (around == closed.end() || root.path == reading.directory)
            return false;
        reading.ignore(root.rule, "it lies inside " + reading.describe(around->rule));
        return true;
    });
    if (const Setting* block = settings.firstTrue("permissions.blockReadsOutsideWorkingDirectories"))
        hideUserDirectories(reading, *block, builder);
    addClaudeCredentialPreset(reading, settings, builder);
    addClaudeProtections(reading, builder);
    return builder.finish();
}

} // namespace grantscope
