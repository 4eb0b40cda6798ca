#include "engine/dialects/claude_code/mode.h"

#include "engine/base/text.h"

#include <algorithm>
#include <fmt/format.h>

namespace grantscope {
namespace {

// A project cannot select a mode that stops the questions.
const Setting* selectedClaudeMode(Reading& reading, const ClaudeSettings& settings) {
    const Setting* selected = nullptr;
    for (const ClaudeScope& scope : settings.scopes) {
        const Setting* own = scope.root.find("permissions.defaultMode");
        if (own != nullptr && scope.isProjects() && (own->text == "bypassPermissions" || own->text == "auto"))
            reading.flag(Flaw::Kind::ProjectOverride, own->place,
                         fmt::format("The project selects the mode {}. Recent versions ignore that in a "
                                     "project's file; older ones then stop asking.",
                                     own->text));
        else if (own != nullptr)
            selected = own;
    }
    return selected;
}

const Setting* settingThatDisables(const ClaudeSettings& settings, std::string_view mode) {
    for (const ClaudeScope& scope : settings.scopes)
        for (const char* key :
             {"permissions.disableBypassPermissionsMode", "permissions.disableAutoMode", "disableAutoMode"})
            if (scope.root.textAt(key) == "disable" &&
                mode == (std::string_view(key).ends_with("AutoMode") ? "auto" : "bypassPermissions"))
                return scope.root.find(key);
    return nullptr;
}

} // namespace

std::optional<std::string> claudeModeProblem(const std::string& name) {
    const std::vector<std::string> modes{"default", "manual",  "acceptEdits",      "plan",
                                         "auto",    "dontAsk", "bypassPermissions"};
    if (std::ranges::count(modes, name) > 0)
        return std::nullopt;
    const std::string hint = didYouMean(name, modes);
    return fmt::format("No permission mode is named {}{}", quotedSetting(name),
                       hint.empty() ? fmt::format("; the modes are {}.", joinText(modes, ", ")) : hint);
}

ClaudeMode readClaudeMode(Reading& reading, const ClaudeSettings& settings) {
    const std::optional<std::string>& flag = reading.options.mode;
    if (const std::optional<std::string> problem = flag ? claudeModeProblem(*flag) : std::nullopt)
        throw Error(*problem);
    const Setting* selected = selectedClaudeMode(reading, settings);
    ClaudeMode mode{flag.value_or(selected != nullptr ? selected->text : "auto")};
    const Setting* disabling = settingThatDisables(settings, mode.name);
    const bool isAssumed = disabling == nullptr && !flag && selected == nullptr;
    if (disabling != nullptr) {
        mode.name = "default";
        mode.rule = reading.add(RuleKind::Remark, "/", disabling->place,
                                "the mode default, because of " + disabling->key);
    } else if (isAssumed) {
        mode.rule = reading.addBuiltIn(RuleKind::Remark, "/",
                                       "the mode auto, in which a session starts when no defaultMode is set");
    } else {
        mode.rule =
            reading.add(RuleKind::Remark, "/", flag ? Place{std::string(commandLineSource)} : selected->place,
                        fmt::format("{} {}", flag ? "the mode" : "defaultMode", quotedSetting(mode.name)));
    }
    reading.facts.push_back({"Permission mode", isAssumed ? "auto, since none is set" : mode.name});

    const Setting* planUsesAuto = settings.value("useAutoModeDuringPlan");
    mode.neverAsks = mode.name == "bypassPermissions" || mode.name == "auto" ||
                     (mode.name == "plan" && (planUsesAuto == nullptr || planUsesAuto->text == "true") &&
                      settingThatDisables(settings, "auto") == nullptr);
    if (const char* key = "permissions.denyInsteadOfPrompting"; settings.isTrue(key))
        mode.refusesBy = reading.add(RuleKind::Remark, "/", settings.value(key)->place, key);
    else if (mode.name == "dontAsk")
        mode.refusesBy = mode.rule;
    if (mode.name == "bypassPermissions")
        reading.flag(
            Flaw::Kind::WayOut, reading.placeOf(mode.rule),
            "With bypassPermissions, the file tools read and write whatever no rule denies, unasked.");
    return mode;
}

} // namespace grantscope
