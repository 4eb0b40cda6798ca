#include "engine/base/paths.h"
#include "engine/base/text.h"
#include "engine/dialects/claude_code/file_tools.h"
#include "engine/dialects/claude_code/record.h"
#include "engine/dialects/claude_code/shell.h"
#include "engine/dialects/hosts.h"
#include "engine/dialects/srt/path_lists.h"

#include <fmt/format.h>

namespace grantscope {
namespace {

void reviewClaudeWaysOut(Reading& reading, const ClaudeSettings& settings) {
    const Place& enabled = settings.value("sandbox.enabled")->place;
    const auto placeOf = [&](std::string_view key) {
        const Setting* setting = settings.value(key);
        return setting != nullptr ? setting->place : enabled;
    };
    if (!settings.isTrue("sandbox.failIfUnavailable"))
        reading.flag(Flaw::Kind::WayOut, placeOf("sandbox.failIfUnavailable"),
                     "Where the sandbox cannot start, commands run unconfined; set sandbox.failIfUnavailable "
                     "to true.");
    if (const char* key = "sandbox.allowUnsandboxedCommands";
        settings.value(key) == nullptr || settings.isTrue(key))
        reading.flag(Flaw::Kind::WayOut, placeOf(key),
                     "A command that fails may be tried again unconfined; set "
                     "sandbox.allowUnsandboxedCommands to false.");

    std::vector<std::string> hosts;
    for (const ClaudeScope& scope : settings.scopes) {
        for (const Setting& command : scope.root.itemsAt("sandbox.excludedCommands"))
            reading.flag(
                Flaw::Kind::WayOut, command.place,
                fmt::format(
                    "A command line that holds {} runs unconfined as a whole, under excludedCommands.",
                    quotedSetting(command.text)));
        if (const Setting* sandbox = scope.root.member("sandbox"))
            std::ranges::move(reviewRuntimeNetwork(reading, *sandbox), std::back_inserter(hosts));
    }
    const bool strict = settings.isTrue("sandbox.network.strictAllowlist", false) ||
                        settings.isManagedTrue("sandbox.network.allowManagedDomainsOnly");
    reading.facts.push_back({"Network", hosts.empty() ? (strict ? "offline" : "asks for each host")
                                        : strict      ? "only " + joinText(hosts, ", ")
                                                      : joinText(hosts, ", ") + "; asks for others"});
    reading.flag(Flaw::Kind::Remark, enabled,
                 "From 2.1.341 the sandbox also hides some credentials by default. Which ones is not "
                 "established, so no verdict here counts on it.");
}

// The sandbox adds the hosts of WebFetch's rules to its own lists.
void readClaudeHosts(Reading& reading, const ClaudeSettings& settings) {
    if (!settings.isTrue("sandbox.enabled")) {
        reading.hosts = HostRules::open();
        return;
    }
    const bool managedOnly = settings.isManagedTrue("sandbox.network.allowManagedDomainsOnly");
    if (!managedOnly && !settings.isTrue("sandbox.network.strictAllowlist", false))
        reading.hosts.unlisted = Reason::Asks;
    for (const ClaudeScope& scope : settings.scopes) {
        const bool mayAllow = !managedOnly || scope.name == "managed";
        if (const Setting* sandbox = scope.root.member("sandbox"))
            readRuntimeHosts(reading, *sandbox, mayAllow);
        if (mayAllow)
            readFetchRules(reading, HostRule::Kind::Allow, scope.root.itemsAt("permissions.allow"));
        readFetchRules(reading, HostRule::Kind::Deny, scope.root.itemsAt("permissions.deny"));
    }
}

void reviewClaudeProject(Reading& reading, const ClaudeSettings& settings, const ClaudeScope& scope) {
    for (const auto& [key, loose] : {std::pair("sandbox.enabled", "false"),
                                     {"sandbox.failIfUnavailable", "false"},
                                     {"sandbox.allowUnsandboxedCommands", "true"}}) {
        const Setting* own = scope.root.find(key);
        const Setting* users = settings.value(key, false);
        if (own != nullptr && own == settings.value(key) && own->text == loose && users != nullptr &&
            users->text != loose)
            reading.flag(Flaw::Kind::ProjectOverride, own->place,
                         fmt::format("The project sets {} to {}, in place of {} ({}).", key, loose,
                                     users->text, users->place.text(reading.machine)));
    }
    for (const char* key : {"sandbox.filesystem.allowRead", "sandbox.filesystem.allowWrite",
                            "permissions.additionalDirectories", "sandbox.excludedCommands"})
        for (const Setting& entry : scope.root.itemsAt(key))
            if (std::string_view(key).ends_with("Commands") ||
                !isWithin(expandTilde(reading.machine, entry.text, scope.pathBase), scope.pathBase))
                reading.flag(Flaw::Kind::ProjectOverride, entry.place,
                             fmt::format("The project adds {} to your {}.", quotedSetting(entry.text), key));
    for (const char* key : {"sandbox.filesystem.disabled", "sandbox.network.strictAllowlist"})
        if (scope.root.isTrue(key))
            reading.flag(Flaw::Kind::NoEffect, scope.root.find(key)->place,
                         fmt::format("{} has no effect in a project's file.", key));
    if (const Setting* hooks = scope.root.member("hooks"); hooks != nullptr && !hooks->children.empty())
        reading.flag(Flaw::Kind::WayOut, hooks->place, "The project's hooks run outside the sandbox.");
}

} // namespace

Channels readClaudeCode(Reading& reading) {
    const ClaudeSettings settings = readClaudeScopes(reading);
    const std::vector<PermissionRule> rules = readPermissionRules(reading, settings);
    auto fileTools = std::make_unique<FileToolsChannel>(reading, settings, rules);
    readClaudeHosts(reading, settings);
    reading.facts.push_back({"Shell sandbox", settings.isTrue("sandbox.enabled") ? "on" : "off"});
    Channels channels;
    channels.push_back(confineClaudeShell(reading, settings, rules, fileTools->workingDirectories()));
    channels.push_back(std::move(fileTools));
    if (settings.isTrue("sandbox.enabled"))
        reviewClaudeWaysOut(reading, settings);
    for (const ClaudeScope& scope : settings.scopes)
        if (scope.isProjects())
            reviewClaudeProject(reading, settings, scope);
    return channels;
}

} // namespace grantscope
