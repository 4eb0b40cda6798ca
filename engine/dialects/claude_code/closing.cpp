#include "engine/dialects/editing/closing.h"

#include "engine/base/paths.h"
#include "engine/base/text.h"
#include "engine/dialects/claude_code/commands.h"
#include "engine/dialects/claude_code/record.h"
#include "engine/dialects/claude_code/spelling.h"
#include "engine/dialects/reading/container_channel.h"

#include <algorithm>
#include <fmt/format.h>

// A path is closed in Claude Code once the file tools and the sandbox refuse it, and no command leaves the
// sandbox unasked.
namespace grantscope {
namespace {

// Whether a rule such as `Edit(~/.aws/**)`, which makes a write root, names one of the paths.
bool isEditRuleFor(const ForeignPolicy& policy, const std::string& rule,
                   const std::vector<std::string>& paths) {
    const std::size_t start = rule.starts_with("Edit(//") ? 6 : 5;
    return (start == 6 || rule.starts_with("Edit(~/")) && rule.ends_with(')') &&
           namesOneOf(policy, rule.substr(start, rule.size() - start - 1), paths);
}

void shutClaudeWaysOut(Reading& reading, const ClaudeSettings& settings, JsonEditor& editor,
                       std::vector<std::string>& notes) {
    editor.merge(
        {{"sandbox", {{"enabled", true}, {"failIfUnavailable", true}, {"allowUnsandboxedCommands", false}}}});
    if (!settings.isTrue("sandbox.enabled", false))
        notes.emplace_back(
            "The sandbox is turned on: commands write only in the project and where a list allows "
            "it, and each host is asked about.");
    if (const Setting* retry = settings.value("sandbox.allowUnsandboxedCommands", false);
        retry == nullptr || retry->text == "true" || !settings.isTrue("sandbox.failIfUnavailable", false))
        notes.emplace_back(
            "No command is tried again outside the sandbox, or runs where the sandbox cannot start.");
    std::vector<std::string> rules;
    for (const Setting* excluded : unaskedExclusions(settings, readClaudeMode(reading, settings)))
        rules.push_back(fmt::format("Bash({})", excluded->text));
    if (rules.empty() || settings.isManagedTrue("allowManagedPermissionRulesOnly"))
        return;
    editor.merge({{"permissions", {{"ask", rules}}}});
    notes.push_back(
        fmt::format("Excluded commands run outside the sandbox, so Claude Code now asks before {}.",
                    joinText(rules, ", ")));
}

} // namespace

std::string adviseClosingInClaudeCode(const ForeignPolicy& policy, const std::string& path) {
    const Machine& machine = policy.machine();
    const std::vector<ChannelDecision> channels = policy.decideByChannel(path, Access::Read);
    const bool toolsRead = channels[1].decision.verdict != Verdict::Refused;
    const bool shellReads = policy.shellReachAt(path) != Reach::None;
    const bool unconfined = policy.shellReachAt("/") == Reach::Write;
    const std::optional<Place>& managed = policy.overruledAt();
    const std::string rule = claudeRuleFor("Read", machine, path);

    std::vector<std::string> steps;
    if (unconfined)
        steps.emplace_back("set sandbox.enabled to true and sandbox.allowUnsandboxedCommands to false");
    if (toolsRead && !managed)
        steps.push_back(fmt::format("add {} to permissions.deny", rule));
    else if (shellReads && (!unconfined || toolsRead))
        steps.push_back(fmt::format("add {} to sandbox.filesystem.denyRead, and take out any grant of it",
                                    quotedSetting(runtimeSpellingOf(machine, path))));
    if (channels.size() > 2 && channels[2].decision.rule.value().note.starts_with("excludedCommands"))
        steps.emplace_back(managed ? "take out the excluded command"
                                   : "add the excluded command to permissions.ask");
    else if (channels.size() > 2 && !isContainerRule(channels[2].decision.rule.value()))
        steps.emplace_back("set sandbox.allowUnsandboxedCommands to false");

    std::vector<std::string> sentences;
    if (!steps.empty())
        sentences.push_back(inUserFile(policy, joinText(steps, ", and ")));
    // A write root at `/` stands for a sandbox that is off.
    for (const Rule& other : policy.rules())
        if (shellReads && other.admits() && other.inForce() && isFromAnotherFile(policy, other) &&
            (other.kind == RuleKind::Write || !other.note.starts_with("permissions.")) &&
            (isWithin(other.real, path) || (unconfined && other.real == "/")))
            sentences.push_back(fmt::format("Also change {}, which beats your own file.",
                                            Place{other.source, other.line}.text(machine)));
    if (toolsRead && managed)
        sentences.push_back(
            fmt::format("For the file tools only the managed rules count ({}); an administrator "
                        "can add one such as {} to permissions.deny there.",
                        managed->text(machine), rule));
    return joinText(sentences, " ");
}

void closeInClaudeCode(const ForeignPolicy& policy, SettingsChange& change,
                       const std::vector<std::string>& paths) {
    Reading reading(policy.machine(), policy.options());
    const ClaudeSettings settings = readClaudeScopes(reading);
    JsonEditor editor(change.after, change.file);
    shutClaudeWaysOut(reading, settings, editor, change.notes);
    denyInFilesystem(editor, {"sandbox"}, policy, paths, change.notes);
    editor.removeItems({"permissions", "allow"}, [&](std::size_t /*index*/, const JsonNode& item) {
        return isEditRuleFor(policy, item.text, paths);
    });
    Json rules = Json::array();
    for (const std::string& path : paths)
        rules.push_back(claudeRuleFor("Read", policy.machine(), path));
    if (!policy.overruledAt())
        editor.merge({{"permissions", {{"deny", rules}}}});
    change.after = editor.text();
}

} // namespace grantscope
