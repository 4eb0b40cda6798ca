#include "engine/dialects/claude_code/commands.h"

#include <algorithm>
#include <fmt/format.h>

namespace grantscope {
namespace {

/// The commands of a `Bash(…)` rule or of an entry of `excludedCommands`.
struct CommandPattern {
    std::string text; ///< with `:*` put as ` *`; a bare `Bash` is `*`
    const Setting* origin = nullptr;

    static CommandPattern of(std::string text, const Setting& origin) {
        if (text.ends_with(":*"))
            text[text.size() - 2] = ' ';
        return {text.empty() ? "*" : std::move(text), &origin};
    }

    bool isAll() const { return text == "*"; }
    bool isExact() const { return text.find('*') == std::string::npos; }
    /// What every command that it matches begins with, once a space is put after the command.
    std::string start() const { return isExact() ? text + ' ' : text.substr(0, text.find('*')); }
    bool mayMeet(const CommandPattern& other) const {
        return text == other.text || (!isExact() && other.start().starts_with(start())) ||
               (!other.isExact() && start().starts_with(other.start()));
    }
    bool covers(const CommandPattern& other) const {
        return text == other.text ||
               (text.find('*') == text.size() - 1 && other.start().starts_with(start()));
    }
};

class BashRules {
public:
    explicit BashRules(const ClaudeSettings& settings)
        : allow_(read(settings, "permissions.allow")), ask_(read(settings, "permissions.ask")),
          deny_(read(settings, "permissions.deny")) {}

    /// The rule that takes the tool away.
    const Setting* denialOfAll() const {
        const auto found = std::ranges::find_if(deny_, &CommandPattern::isAll);
        return found != deny_.end() ? found->origin : nullptr;
    }

    /// Whether a rule asks about, or refuses, every one of the commands. It beats allow rules and every mode.
    bool holdBack(const CommandPattern& commands) const {
        const auto covers = [&commands](const CommandPattern& rule) { return rule.covers(commands); };
        return std::ranges::any_of(ask_, covers) || std::ranges::any_of(deny_, covers);
    }

    /// A rule under which one of the commands runs unasked.
    const Setting* allowanceOf(const CommandPattern& commands, bool bareCounts) const {
        const auto found = std::ranges::find_if(allow_, [&](const CommandPattern& rule) {
            return (bareCounts || !rule.isAll()) && rule.mayMeet(commands) && !holdBack(rule);
        });
        return found != allow_.end() ? found->origin : nullptr;
    }

private:
    static std::vector<CommandPattern> read(const ClaudeSettings& settings, std::string_view list) {
        std::vector<CommandPattern> rules;
        for (const ClaudeScope& scope : settings.scopes)
            for (const Setting& rule : scope.root.itemsAt(list))
                if (scope.rulesCount &&
                    (rule.text == "Bash" || (rule.text.starts_with("Bash(") && rule.text.ends_with(')'))))
                    rules.push_back(CommandPattern::of(
                        rule.text == "Bash" ? "" : rule.text.substr(5, rule.text.size() - 6), rule));
        return rules;
    }

    std::vector<CommandPattern> allow_, ask_, deny_;
};

const CommandPattern anyCommand{"*"};

/// The sandbox's verdict, unless something decides before a command gets there.
class ClaudeShellChannel final : public Channel {
public:
    /// `beforeAdmitted` answers for what the walls admit, and `beforeRefused` for what they refuse.
    ClaudeShellChannel(std::unique_ptr<ShellChannel> walls, std::optional<Judgement> beforeAdmitted,
                       std::optional<Judgement> beforeRefused)
        : walls_(std::move(walls)), beforeAdmitted_(std::move(beforeAdmitted)),
          beforeRefused_(std::move(beforeRefused)) {}

    std::string_view name() const override { return walls_->name(); }
    Judgement judge(const Reading& reading, std::string_view absolutePath, Access access) const override {
        return overrule(walls_->judge(reading, absolutePath, access));
    }
    Judgement judgeFile(const Reading& reading, std::string_view realPath, Access access) const override {
        return overrule(walls_->judgeFile(reading, realPath, access));
    }
    std::vector<std::string> edges() const override { return walls_->edges(); }
    bool hasPatternBeneath(std::string_view realPath) const override {
        return walls_->hasPatternBeneath(realPath);
    }
    std::vector<ChannelPattern> patterns() const override { return walls_->patterns(); }
    const Channel& confinement() const override { return *walls_; }

private:
    Judgement overrule(Judgement inside) const {
        const std::optional<Judgement>& first = inside.admitted() ? beforeAdmitted_ : beforeRefused_;
        return first ? Judgement{first->reason, first->rule, first->how, std::move(inside.resolution)}
                     : inside;
    }

    std::unique_ptr<ShellChannel> walls_;
    std::optional<Judgement> beforeAdmitted_, beforeRefused_;
};

// Nothing where some script runs unasked. Any allowed command counts, since it may run code of the project's.
std::optional<Judgement> approvalOfScripts(Reading& reading, const ClaudeSettings& settings,
                                           const ClaudeMode& mode, const BashRules& rules) {
    if (const Setting* denial = rules.denialOfAll())
        return Judgement{
            Reason::Unlisted,
            reading.add(RuleKind::Remark, "/", denial->place, "permissions.deny " + denial->text),
            "No command runs, under {}."};
    const bool approvedBySandbox = settings.isTrue("sandbox.enabled") && mode.name != "plan" &&
                                   settings.isTrue("sandbox.autoAllowBashIfSandboxed");
    if (mode.neverAsks || approvedBySandbox || rules.allowanceOf(anyCommand, true) != nullptr)
        return std::nullopt;
    return mode.ask(mode.rule, "A script reaches it, but Claude Code asks you before it runs one, under {}.");
}

// The rule under which a command that failed is tried again outside the sandbox with nobody asked.
std::optional<RuleId> reviewRetry(Reading& reading, const ClaudeSettings& settings, const ClaudeMode& mode,
                                  const BashRules& rules) {
    const Setting* retry = settings.value("sandbox.allowUnsandboxedCommands");
    const bool isOn = (retry == nullptr || retry->text == "true") && rules.denialOfAll() == nullptr;
    std::optional<RuleId> unaskedUnder;
    if (const Setting* rule = rules.allowanceOf(anyCommand, false); isOn && rule != nullptr)
        unaskedUnder = reading.add(RuleKind::Remark, "/", rule->place, "permissions.allow " + rule->text);
    else if (isOn && mode.neverAsks && !rules.holdBack(anyCommand))
        unaskedUnder = mode.rule;
    const bool asks = isOn && !unaskedUnder && !mode.refusesBy;
    reading.facts.push_back({"Unsandboxed retry", unaskedUnder ? "unasked"
                                                  : asks       ? "asks"
                                                  : isOn       ? "refused"
                                                               : "off"});
    if (unaskedUnder || asks)
        reading.flag(Flaw::Kind::WayOut,
                     (retry != nullptr ? retry : settings.value("sandbox.enabled"))->place,
                     fmt::format("A command can be tried again outside the sandbox, {}; set "
                                 "sandbox.allowUnsandboxedCommands to false.",
                                 asks ? "if you agree" : "unasked under " + reading.describe(*unaskedUnder)));
    return unaskedUnder;
}

// The rule of the first excluded command that runs with nobody asked.
std::optional<RuleId> reviewExclusions(Reading& reading, const ClaudeSettings& settings,
                                       const ClaudeMode& mode) {
    const std::vector<const Setting*> unasked = unaskedExclusions(settings, mode);
    for (const ClaudeScope& scope : settings.scopes)
        for (const Setting& entry : scope.root.itemsAt("sandbox.excludedCommands"))
            reading.flag(
                Flaw::Kind::WayOut, entry.place,
                fmt::format(
                    "Under excludedCommands, {} runs outside the sandbox {}.{}", quotedSetting(entry.text),
                    std::ranges::count(unasked, &entry) > 0 ? "unasked" : "if you agree",
                    CommandPattern::of(entry.text, entry).isExact()
                        ? fmt::format(" It matches only that very command; with arguments it takes {}.",
                                      quotedSetting(entry.text + " *"))
                        : ""));
    if (unasked.empty())
        return std::nullopt;
    return reading.add(RuleKind::Remark, "/", unasked.front()->place,
                       "excludedCommands " + quotedSetting(unasked.front()->text));
}

} // namespace

std::vector<const Setting*> unaskedExclusions(const ClaudeSettings& settings, const ClaudeMode& mode) {
    const BashRules rules(settings);
    std::vector<const Setting*> unasked;
    for (const ClaudeScope& scope : settings.scopes)
        for (const Setting& entry : scope.root.itemsAt("sandbox.excludedCommands"))
            if (const CommandPattern commands = CommandPattern::of(entry.text, entry);
                !entry.text.empty() && !rules.holdBack(commands) &&
                (mode.neverAsks || rules.allowanceOf(commands, true) != nullptr))
                unasked.push_back(&entry);
    return unasked;
}

Channels claudeCommandChannels(Reading& reading, const ClaudeSettings& settings, const ClaudeMode& mode,
                               std::unique_ptr<ShellChannel> walls) {
    const BashRules rules(settings);
    const bool isSandboxed = settings.isTrue("sandbox.enabled");
    const std::optional<RuleId> retry =
        isSandboxed ? reviewRetry(reading, settings, mode, rules) : std::nullopt;
    const std::optional<RuleId> excluded =
        isSandboxed ? reviewExclusions(reading, settings, mode) : std::nullopt;
    std::optional<Judgement> outside;
    if (excluded)
        outside = {Reason::Grant, excluded, "It is closed in the sandbox, but not every command runs there."};
    Channels channels;
    channels.push_back(std::make_unique<ClaudeShellChannel>(
        std::move(walls), approvalOfScripts(reading, settings, mode, rules), std::move(outside)));
    if (excluded)
        channels.push_back(std::make_unique<UnsandboxedChannel>(
            *excluded, "A command runs outside the sandbox, unasked, under {}."));
    else if (retry)
        channels.push_back(std::make_unique<UnsandboxedChannel>(
            *retry, "A command can be tried again outside the sandbox, unasked, under {}."));
    return channels;
}

} // namespace grantscope
