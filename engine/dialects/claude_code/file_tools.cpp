#include "engine/dialects/claude_code/file_tools.h"

#include "engine/base/paths.h"

#include <algorithm>
#include <array>

namespace grantscope {
namespace {

// An edit of one of these, or of anything in one, is asked about whatever the rules allow.
constexpr auto claudeGuardedNames = std::to_array<std::string_view>({".git",
                                                                     ".claude",
                                                                     ".vscode",
                                                                     ".idea",
                                                                     ".husky",
                                                                     ".cargo",
                                                                     ".devcontainer",
                                                                     ".yarn",
                                                                     ".mvn",
                                                                     ".gitconfig",
                                                                     ".gitmodules",
                                                                     ".bashrc",
                                                                     ".bash_profile",
                                                                     ".bash_login",
                                                                     ".bash_aliases",
                                                                     ".bash_logout",
                                                                     ".zshrc",
                                                                     ".zprofile",
                                                                     ".zshenv",
                                                                     ".zlogin",
                                                                     ".zlogout",
                                                                     ".profile",
                                                                     ".envrc",
                                                                     ".ripgreprc",
                                                                     ".mcp.json",
                                                                     ".claude.json",
                                                                     ".npmrc",
                                                                     ".yarnrc",
                                                                     ".yarnrc.yml",
                                                                     ".pnp.cjs",
                                                                     ".pnp.loader.mjs",
                                                                     ".pnpmfile.cjs",
                                                                     "bunfig.toml",
                                                                     ".bunfig.toml",
                                                                     ".bazelrc",
                                                                     ".bazelversion",
                                                                     ".bazeliskrc",
                                                                     ".pre-commit-config.yaml",
                                                                     "lefthook.yml",
                                                                     "lefthook.yaml",
                                                                     ".lefthook.yml",
                                                                     ".lefthook.yaml",
                                                                     "gradle-wrapper.properties",
                                                                     "maven-wrapper.properties",
                                                                     ".devcontainer.json",
                                                                     "pyrightconfig.json"});

bool needsApprovalToEdit(const std::string& path) {
    const std::string lower = inLowerCase(path);
    const std::vector<std::string_view> names = pathComponents(lower);
    for (std::size_t index = 0; index < names.size(); ++index) {
        const std::string_view next = index + 1 < names.size() ? names[index + 1] : "";
        if (names[index] == ".config" ? next == "git"
                                      : std::ranges::count(claudeGuardedNames, names[index]) > 0 &&
                                            (names[index] != ".claude" || next != "worktrees"))
            return true;
    }
    return false;
}

// A Read denial stops every tool, and an Edit grant admits reading too. Of the two tools that write, a rule
// without a path speaks only of its own.
bool speaksOf(const PermissionRule& rule, PermissionRule::Tool tool) {
    using enum PermissionRule::Tool;
    if (rule.tool == tool || (rule.tool == Read && rule.effect == PermissionRule::Effect::Deny))
        return true;
    return rule.tool == Edit && (tool == Read ? rule.effect == PermissionRule::Effect::Allow : !rule.isBare);
}

} // namespace

FileToolsChannel::FileToolsChannel(Reading& reading, const ClaudeSettings& settings, ClaudeMode mode,
                                   std::vector<PermissionRule> rules)
    : mode_(std::move(mode)), rules_(std::move(rules)) {
    std::erase_if(rules_, [](const PermissionRule& rule) { return !rule.bindsTools; });
    compileRules();
    addWorkingDirectories(reading, settings);
    const auto blockOf = [&](std::string_view key) {
        const Setting* block = settings.firstTrue(key);
        return block != nullptr ? std::optional(reading.add(RuleKind::Remark, "/", block->place, key))
                                : std::nullopt;
    };
    blocksReads_ = blockOf("permissions.blockReadsOutsideWorkingDirectories");
    blocksWrites_ = blockOf("permissions.blockWritesOutsideWorkingDirectories");
}

void FileToolsChannel::addWorkingDirectories(Reading& reading, const ClaudeSettings& settings) {
    workingDirectories_.push_back(reading.addBuiltIn(
        RuleKind::Read, reading.directory, "Claude Code's access to the directory in which it starts"));
    for (const ClaudeScope& scope : settings.scopes)
        for (const Setting& entry : scope.root.itemsAt("permissions.additionalDirectories"))
            if (scope.widensTools)
                workingDirectories_.push_back(
                    reading.add(RuleKind::Read, expandTilde(reading.machine, entry.text, reading.directory),
                                entry.place, "additionalDirectories " + quotedSetting(entry.text)));
    for (const RuleId directory : workingDirectories_)
        edges_.push_back(reading.rules[directory].real);
}

// A denial ignores letter case, and also holds where the links in its own path lead.
void FileToolsChannel::compileRules() {
    std::vector<Glob> exact, caseless;
    for (std::size_t index = 0; index < rules_.size(); ++index) {
        const PermissionRule& rule = rules_[index];
        const bool denies = rule.effect == PermissionRule::Effect::Deny;
        const Glob written = rule.glob();
        const bool isPattern = written.pattern.find_first_of("*?[\\") != std::string::npos;
        const std::string real = realPath(isPattern ? written.base : joinPath(written.base, written.pattern));
        edges_.push_back(real);
        if (isPattern)
            patterns_.push_back({{real, written.pattern, written.syntax},
                                 rule.rule,
                                 (rule.effect == PermissionRule::Effect::Allow) != rule.negated});
        if (rule.relative.empty())
            continue;
        Glob followed = written;
        if (denies && !isPattern)
            followed = {parentPath(real), withWildcardsFor(baseName(real), "*[\\"), written.syntax};
        else if (denies || isWithin(written.base, rule.anchor))
            followed.base = denies ? real : rebasePath(written.base, rule.anchor, realPath(rule.anchor));
        for (const Glob& glob : {written, followed}) {
            (denies ? caseless : exact)
                .push_back(denies ? Glob{inLowerCase(glob.base), inLowerCase(glob.pattern), glob.syntax}
                                  : glob);
            (denies ? caseless_ : exact_).ruleOf.push_back(index);
            if (followed.base == written.base && followed.pattern == written.pattern)
                break;
        }
    }
    exact_.globs = GlobSet(std::move(exact));
    caseless_.globs = GlobSet(std::move(caseless));
}

// As in a .gitignore, a negation takes back the rules that match the same name, and none that match a
// directory above it.
FileToolsChannel::Rules FileToolsChannel::rulesOver(const std::string& path) const {
    Rules over;
    for (std::string step = path; step != "/"; step = parentPath(step))
        for (const Matcher* matcher : {&exact_, &caseless_}) {
            Rules here;
            for (const std::size_t index :
                 matcher->globs.matching(matcher == &exact_ ? step : inLowerCase(step))) {
                const PermissionRule& rule = rules_[matcher->ruleOf[index]];
                if (!rule.negated)
                    here.push_back(&rule);
                else
                    std::erase_if(here, [&rule](const PermissionRule* earlier) {
                        return earlier->isRelative && earlier->scope == rule.scope &&
                               earlier->effect == rule.effect && earlier->tool == rule.tool;
                    });
            }
            over.insert(over.end(), here.begin(), here.end());
        }
    for (const PermissionRule& rule : rules_)
        if (rule.relative.empty() && !rule.negated &&
            (isWithin(path, rule.anchor) || isWithin(path, realPath(rule.anchor))))
            over.push_back(&rule);
    return over;
}

Judgement FileToolsChannel::judgeByMode(bool edits, bool inWorkingDirectory) const {
    if (mode_.neverAsks || (edits && inWorkingDirectory && mode_.name == "acceptEdits"))
        return {Reason::Grant, mode_.rule, "It is admitted unasked under {}."};
    return mode_.ask(mode_.rule, "No rule decides it, so Claude Code asks you first under {}.");
}

// A denial needs either name to match, and a grant needs both.
Judgement FileToolsChannel::judgeTool(const Reading& reading, const std::string& named,
                                      const std::string& real, PermissionRule::Tool tool) const {
    using Effect = PermissionRule::Effect;
    const bool edits = tool != PermissionRule::Tool::Read;
    const Rules overNamed = rulesOver(named);
    const Rules overReal = named == real ? overNamed : rulesOver(real);
    const auto firstOf = [tool](const Rules& over, Effect effect) {
        const auto found = std::ranges::find_if(over, [&](const PermissionRule* rule) {
            return rule->effect == effect && speaksOf(*rule, tool);
        });
        return found != over.end() ? *found : nullptr;
    };
    for (const Rules* over : {&overNamed, &overReal})
        if (const PermissionRule* rule = firstOf(*over, Effect::Deny))
            return {reading.rules[rule->rule].reason, rule->rule, "It is refused by {}."};
    if (edits && named != real && fileKind(named) == FileKind::Link)
        return {Reason::Protected, std::nullopt, "It is a link, which Write and Edit refuse."};

    const auto working = std::ranges::find_if(
        workingDirectories_, [&](RuleId directory) { return isWithin(real, reading.rules[directory].real); });
    const bool inWorkingDirectory = working != workingDirectories_.end();
    if (const std::optional<RuleId>& block = edits ? blocksWrites_ : blocksReads_;
        block && !inWorkingDirectory)
        return {Reason::Unlisted, block, "It lies outside the working directories, and is refused by {}."};
    for (const Rules* over : {&overNamed, &overReal})
        if (const PermissionRule* rule = firstOf(*over, Effect::Ask))
            return mode_.ask(rule->rule, "Claude Code asks you first, under {}.");

    if (!edits && inWorkingDirectory)
        return {reading.rules[*working].reason, *working, "It is admitted by {}."};
    if (edits && mode_.name == "plan")
        return mode_.ask(mode_.rule, "Claude Code asks you before any write, under {}.");
    if (edits && !mode_.neverAsks && (needsApprovalToEdit(named) || needsApprovalToEdit(real)))
        return mode_.ask(mode_.rule, "It is a name that Claude Code guards, so it asks you first under {}.");
    if (const PermissionRule* rule = firstOf(overReal, Effect::Allow);
        rule != nullptr && firstOf(overNamed, Effect::Allow) != nullptr)
        return {Reason::Grant, rule->rule, "It is admitted by {}."};
    return judgeByMode(edits, inWorkingDirectory);
}

Judgement FileToolsChannel::judge(const Reading& reading, std::string_view absolutePath,
                                  Access access) const {
    using enum PermissionRule::Tool;
    Resolution resolution = resolvePath(absolutePath);
    const std::string named = normalPath(absolutePath);
    Judgement judgement = judgeTool(reading, named, resolution.path, access == Access::Read ? Read : Edit);
    if (access != Access::Read && !judgement.admitted())
        if (Judgement other = judgeTool(reading, named, resolution.path, Write);
            verdictOf(other.reason) < verdictOf(judgement.reason))
            judgement = std::move(other);
    judgement.resolution = std::move(resolution);
    return judgement;
}

std::vector<ChannelPattern> FileToolsChannel::patterns() const {
    return patterns_;
}

bool FileToolsChannel::hasPatternBeneath(std::string_view realPath) const {
    return std::ranges::any_of(patterns_, [realPath](const ChannelPattern& pattern) {
        return isWithin(realPath, pattern.glob.base) || isWithin(pattern.glob.base, realPath);
    });
}

} // namespace grantscope
