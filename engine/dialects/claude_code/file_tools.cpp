#include "engine/dialects/claude_code/file_tools.h"

#include "engine/base/paths.h"

#include <algorithm>
#include <fmt/format.h>

namespace grantscope {
namespace {

// No rule can approve an edit of these in advance.
bool needsApprovalToEdit(std::string_view path) {
    constexpr std::array names{".git",          ".claude",    ".vscode",    ".idea",
                               ".husky",        ".cargo",     ".gitconfig", ".bashrc",
                               ".bash_profile", ".zshrc",     ".zprofile",  ".gitmodules",
                               ".profile",      ".ripgreprc", ".mcp.json",  ".claude.json"};
    return std::ranges::any_of(pathComponents(path), [&names](std::string_view name) {
        return std::ranges::find(names, name) != names.end();
    });
}

} // namespace

FileToolsChannel::FileToolsChannel(Reading& reading, const ClaudeSettings& settings,
                                   std::vector<PermissionRule> rules)
    : rules_(std::move(rules)) {
    std::vector<Glob> globs(rules_.size());
    std::ranges::transform(rules_, globs.begin(), &PermissionRule::glob);
    globs_ = GlobSet(std::move(globs));

    workingDirectories_.push_back(reading.addBuiltIn(
        RuleKind::Read, reading.directory, "Claude Code's access to the directory in which it starts"));
    for (const ClaudeScope& scope : settings.scopes)
        for (const Setting& entry : scope.root.itemsAt("permissions.additionalDirectories"))
            workingDirectories_.push_back(
                reading.add(RuleKind::Read, expandTilde(reading.machine, entry.text, reading.directory),
                            entry.place, "additionalDirectories " + quotedSetting(entry.text)));
    if (const char* key = "permissions.blockReadsOutsideWorkingDirectories"; settings.isTrue(key))
        blocksOutside_ = reading.add(RuleKind::Remark, "/", settings.value(key)->place, key);
    readMode(reading, settings);
    findEdges(reading);
}

void FileToolsChannel::readMode(Reading& reading, const ClaudeSettings& settings) {
    const Setting* mode = settings.value("permissions.defaultMode");
    if (mode != nullptr && mode != settings.value("permissions.defaultMode", false) &&
        (mode->text == "bypassPermissions" || mode->text == "auto")) {
        reading.flag(
            Flaw::Kind::ProjectOverride, mode->place,
            fmt::format("The project selects the mode {}. Recent versions ignore that in a project's "
                        "file; older ones then stop asking.",
                        mode->text));
        mode = settings.value("permissions.defaultMode", false);
    }
    if (mode != nullptr)
        mode_ = mode->text;
    modeRule_ = mode != nullptr
                    ? reading.add(RuleKind::Remark, "/", mode->place, "defaultMode " + quotedSetting(mode_))
                    : reading.addBuiltIn(RuleKind::Remark, "/", "the default permission mode");
    reading.facts.push_back({"Permission mode", mode_});
    if (mode != nullptr && mode_ == "bypassPermissions")
        reading.flag(
            Flaw::Kind::WayOut, mode->place,
            "With bypassPermissions, the file tools read and write whatever no rule denies, unasked.");
}

void FileToolsChannel::findEdges(Reading& reading) {
    for (const RuleId directory : workingDirectories_)
        edges_.push_back(reading.rules[directory].real);
    std::vector<Glob> searched;
    std::vector<RuleId> searchedRules;
    for (const PermissionRule& rule : rules_) {
        Glob glob = rule.glob();
        if (!hasGlobCharacter(glob.pattern)) {
            edges_.push_back(reading.rules[rule.rule].real);
            continue;
        }
        patternBases_.push_back(glob.base);
        // These rules are matched when a path is opened, so no verdict rests on a search of the whole disk.
        if (glob.pattern.find("**") != std::string::npos &&
            reading.machine.isHomeOrAbove(realPath(glob.base))) {
            reading.rules[rule.rule].state = RuleState::Active;
            continue;
        }
        searched.push_back(std::move(glob));
        searchedRules.push_back(rule.rule);
    }
    const std::vector<std::vector<GlobMatch>> matches = GlobSet(std::move(searched)).expand(false);
    for (std::size_t index = 0; index < matches.size(); ++index)
        for (const GlobMatch& match : matches[index]) {
            reading.rules[searchedRules[index]].state = RuleState::Active;
            edges_.push_back(joinPath(realPath(parentPath(match.path)), baseName(match.path)));
        }
}

std::vector<const PermissionRule*> FileToolsChannel::rulesOver(const std::string& path) const {
    std::vector<const PermissionRule*> over;
    for (std::string step = path; step != "/"; step = parentPath(step))
        for (const std::size_t index : globs_.matching(step))
            over.push_back(&rules_[index]);
    for (const PermissionRule& rule : rules_)
        if (rule.relative.empty() && isWithin(path, rule.anchor))
            over.push_back(&rule);
    return over;
}

Judgement FileToolsChannel::judgeByMode(bool edits, bool inWorkingDirectory) const {
    if (mode_ == "bypassPermissions" || mode_ == "auto" || (mode_ == "acceptEdits" && inWorkingDirectory))
        return {Reason::Grant, modeRule_, "It is admitted unasked under {}."};
    if (mode_ == "dontAsk" || (mode_ == "plan" && edits))
        return {Reason::Unlisted, modeRule_, "No rule allows it, so it is refused under {}."};
    return {Reason::Asks, modeRule_, "No rule decides it, so Claude Code asks you first under {}."};
}

// A denial needs either name to match, and a grant needs both.
Judgement FileToolsChannel::judgeNames(const Reading& reading, const std::string& named,
                                       const std::string& real, bool edits) const {
    using Effect = PermissionRule::Effect;
    const std::vector<const PermissionRule*> overNamed = rulesOver(named);
    const std::vector<const PermissionRule*> overReal = named == real ? overNamed : rulesOver(real);
    const auto firstOf = [edits](const std::vector<const PermissionRule*>& over, Effect effect) {
        // A Read denial stops edits too, and an Edit grant admits reading too.
        const auto found = std::ranges::find_if(over, [&](const PermissionRule* rule) {
            return rule->effect == effect &&
                   (rule->edits == edits || effect == (edits ? Effect::Deny : Effect::Allow));
        });
        return found != over.end() ? *found : nullptr;
    };
    for (const auto* over : {&overNamed, &overReal})
        if (const PermissionRule* rule = firstOf(*over, Effect::Deny))
            return {reading.rules[rule->rule].reason, rule->rule, "It is refused by {}."};
    for (const auto* over : {&overNamed, &overReal})
        if (const PermissionRule* rule = firstOf(*over, Effect::Ask))
            return mode_ == "dontAsk"
                       ? Judgement{Reason::Unlisted, rule->rule, "Nobody can be asked, as {} demands."}
                       : Judgement{Reason::Asks, rule->rule, "Claude Code asks you first, under {}."};

    const auto working = std::ranges::find_if(
        workingDirectories_, [&](RuleId directory) { return isWithin(real, reading.rules[directory].real); });
    const bool inWorkingDirectory = working != workingDirectories_.end();
    if (!edits && inWorkingDirectory)
        return {reading.rules[*working].reason, *working, "It is admitted by {}."};
    if (edits && (needsApprovalToEdit(named) || needsApprovalToEdit(real)))
        return judgeByMode(edits, false);
    if (const PermissionRule* rule = firstOf(overReal, Effect::Allow);
        rule && firstOf(overNamed, Effect::Allow))
        return {Reason::Grant, rule->rule, "It is admitted by {}."};
    if (!edits && blocksOutside_)
        return {Reason::Unlisted, blocksOutside_,
                "It lies outside the working directories, and is refused by {}."};
    return judgeByMode(edits, inWorkingDirectory);
}

Judgement FileToolsChannel::judge(const Reading& reading, std::string_view absolutePath,
                                  Access access) const {
    Resolution resolution = resolvePath(absolutePath);
    Judgement judgement =
        judgeNames(reading, normalPath(absolutePath), resolution.path, access != Access::Read);
    judgement.resolution = std::move(resolution);
    return judgement;
}

bool FileToolsChannel::hasPatternBeneath(std::string_view realPath) const {
    return std::ranges::any_of(patternBases_, [realPath](const std::string& base) {
        return isWithin(realPath, base) || isWithin(base, realPath);
    });
}

} // namespace grantscope
