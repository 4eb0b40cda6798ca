#include "engine/base/paths.h"
#include "engine/base/text.h"
#include "engine/dialects/claude_code/commands.h"
#include "engine/dialects/claude_code/file_tools.h"
#include "engine/dialects/claude_code/record.h"
#include "engine/dialects/claude_code/shell.h"
#include "engine/dialects/hosts.h"
#include "engine/dialects/srt/path_lists.h"

#include <fmt/format.h>

namespace grantscope {
namespace {

void reviewClaudeSandbox(Reading& reading, const ClaudeSettings& settings) {
    if (const char* key = "sandbox.failIfUnavailable"; !settings.isTrue(key))
        reading.flag(Flaw::Kind::WayOut,
                     settings.value(settings.value(key) != nullptr ? key : "sandbox.enabled")->place,
                     "Where the sandbox cannot start, commands run unconfined; set sandbox.failIfUnavailable "
                     "to true.");
    std::vector<std::string> hosts;
    for (const ClaudeScope& scope : settings.scopes)
        if (const Setting* sandbox = scope.root.member("sandbox"))
            std::ranges::move(reviewRuntimeNetwork(reading, *sandbox), std::back_inserter(hosts));
    const bool strict = settings.isTrue("sandbox.network.strictAllowlist", false) ||
                        settings.isManagedTrue("sandbox.network.allowManagedDomainsOnly");
    reading.facts.push_back({"Network", hosts.empty() ? (strict ? "offline" : "asks for each host")
                                        : strict      ? "only " + joinText(hosts, ", ")
                                                      : joinText(hosts, ", ") + "; asks for others"});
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
    for (const auto& [key, loose] :
         {std::pair("sandbox.enabled", "false"), {"sandbox.failIfUnavailable", "false"}}) {
        const Setting* own = scope.root.find(key);
        const Setting* users = settings.value(key, false);
        if (own != nullptr && own == settings.value(key) && own->text == loose && users != nullptr &&
            users->text != loose)
            reading.flag(Flaw::Kind::ProjectOverride, own->place,
                         fmt::format("The project sets {} to {}, in place of {} ({}).", key, loose,
                                     users->text, users->place.text(reading.machine)));
    }
    for (const char* key :
         {"sandbox.filesystem.allowRead", "sandbox.filesystem.allowWrite", "sandbox.filesystem.allow",
          "permissions.additionalDirectories", "sandbox.excludedCommands"})
        for (const Setting& entry : scope.root.itemsAt(key))
            if (std::string_view(key).ends_with("Commands") ||
                !isWithin(expandTilde(reading.machine, entry.text, scope.pathBase), scope.pathBase))
                reading.flag(Flaw::Kind::ProjectOverride, entry.place,
                             fmt::format("The project adds {} to your {}.", quotedSetting(entry.text), key));
}

} // namespace

Channels readClaudeCode(Reading& reading) {
    const ClaudeSettings settings = readClaudeScopes(reading);
    const std::vector<PermissionRule> rules = readPermissionRules(reading, settings);
    const ClaudeMode mode = readClaudeMode(reading, settings);
    auto fileTools = std::make_unique<FileToolsChannel>(reading, settings, mode, rules);
    readClaudeHosts(reading, settings);
    reading.facts.push_back({"Shell sandbox", settings.isTrue("sandbox.enabled") ? "on" : "off"});
    Channels channels =
        claudeCommandChannels(reading, settings, mode, confineClaudeShell(reading, settings, rules));
    channels.insert(channels.begin() + 1, std::move(fileTools));
    if (settings.isTrue("sandbox.enabled"))
        reviewClaudeSandbox(reading, settings);
    for (const ClaudeScope& scope : settings.scopes)
        if (scope.isProjects())
            reviewClaudeProject(reading, settings, scope);
    return channels;
}

} // namespace grantscope
