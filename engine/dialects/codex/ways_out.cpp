#include "engine/dialects/codex/ways_out.h"

#include "engine/base/error.h"
#include "engine/base/paths.h"

#include <algorithm>
#include <fnmatch.h>

namespace grantscope {
namespace {

std::vector<Setting> codexLayersWithFlags(const Reading& reading) {
    std::vector<Setting> layers = settingsInForce(reading);
    const std::string source(commandLineSource);
    for (const std::string& flag : reading.options.overrides) {
        try {
            layers.push_back(parseTomlSettings(flag, source));
        } catch (const InputError&) {
            const std::size_t value = flag.find('=') + 1;
            layers.push_back(
                parseTomlSettings(flag.substr(0, value) + quotedSetting(flag.substr(value)), source));
        }
    }
    return layers;
}

// Codex's order: inherit, drop the default patterns if asked to, exclude, set, and keep only what is
// included.
CommandVariables variablesUnderCodex(Reading& reading, const std::vector<Setting>& layers) {
    const auto setting = [&layers](const char* key) {
        const Setting* found = strongestSetting(layers, std::string("shell_environment_policy.") + key);
        return found != nullptr ? *found : Setting();
    };
    std::map<std::string, std::string> filters;
    for (const Setting& layer : layers)
        for (const Setting& filter : layer.itemsAt("shell_environment_policy.filters"))
            filters[filter.key] = filter.text;
    const auto patternsOf = [&](const char* list, std::string_view action) {
        std::vector<std::string> patterns;
        const Setting listed = setting(list);
        for (const Setting& pattern : listed.children)
            patterns.push_back(pattern.text);
        for (const auto& [pattern, its] : filters)
            if (its == action)
                patterns.push_back(pattern);
        return patterns;
    };
    const auto matches = [](const std::vector<std::string>& patterns, const std::string& name) {
        return std::ranges::any_of(patterns, [&name](const std::string& pattern) {
            return ::fnmatch(pattern.c_str(), name.c_str(), FNM_CASEFOLD | FNM_NOESCAPE) == 0;
        });
    };

    // The core variables, such as HOME and PATH, hold no secret.
    const std::string inherit = setting("inherit").text;
    CommandVariables variables =
        inherit == "core" || inherit == "none" ? CommandVariables() : inheritedVariables(reading.machine);
    std::vector<std::string> excluded = patternsOf("exclude", "exclude");
    if (setting("ignore_default_excludes").text == "false")
        excluded.insert(excluded.end(), {"*KEY*", "*SECRET*", "*TOKEN*"});
    std::erase_if(variables, [&](const auto& variable) { return matches(excluded, variable.first); });
    for (const Setting& layer : layers)
        for (const Setting& variable : layer.itemsAt("shell_environment_policy.set"))
            variables[variable.key] = {variable.text, variable.place};
    reading.variablePatterns = patternsOf("include_only", "include");
    if (const std::vector<std::string>& included = reading.variablePatterns; !included.empty())
        std::erase_if(variables, [&](const auto& variable) { return !matches(included, variable.first); });
    return variables;
}

// Behind the proxy, sockets are refused unless a profile allows them all. Any profile counts here, since the
// selected one may extend it.
void flagCodexSockets(Reading& reading, const Channel& shell, const std::vector<Setting>& layers) {
    if (sharesHostNetwork(reading))
        return flagOpenSockets(reading, shell);
    const char* key = "network.dangerously_allow_all_unix_sockets";
    for (const Setting& layer : layers)
        for (const Setting& profile : layer.itemsAt("permissions"))
            if (profile.isTrue(key))
                return flagOpenSockets(reading, shell, profile.find(key)->place);
}

void flagCodexPrograms(Reading& reading, const std::vector<Setting>& layers) {
    std::map<std::string, Setting> servers;
    for (const Setting& layer : layers) {
        for (const Setting& server : layer.itemsAt("mcp_servers"))
            if (const auto [known, isNew] = servers.emplace(server.key, server); !isNew)
                std::ranges::copy(server.children, std::back_inserter(known->second.children));
        for (const Setting& provider : layer.itemsAt("model_providers"))
            if (provider.find("auth.command") != nullptr)
                flagProgramOutside(reading, *provider.member("auth"),
                                   "The helper command that logs in to " + quotedSetting(provider.key));
    }
    for (const auto& [name, server] : servers)
        if (const Setting* enabled = server.member("enabled"); enabled == nullptr || enabled->text != "false")
            flagMcpServer(reading, server);
    if (const Setting* notify = strongestSetting(layers, "notify");
        notify != nullptr && !notify->children.empty())
        flagProgramOutside(reading, *notify, R"(The helper command "notify")");

    if (const Setting* hooks = strongestSetting(layers, "features.hooks");
        hooks != nullptr && hooks->text == "false")
        return;
    for (const Setting& layer : layers)
        flagHooks(reading, layer);
    std::set<std::string> folders;
    for (const SettingsFile& file : reading.files)
        if (file.whySkipped.empty() && baseName(file.path) == "config.toml")
            folders.insert(parentPath(file.path));
    for (const std::string& folder : folders)
        flagHooks(reading, readCompanionFile(reading, joinPath(folder, "hooks.json")));
}

} // namespace

void flagCodexWaysOut(Reading& reading, const Channel& shell) {
    const std::vector<Setting> layers = codexLayersWithFlags(reading);
    flagSecretVariables(reading, variablesUnderCodex(reading, layers),
                        R"(add "{}" to exclude in [shell_environment_policy])");
    flagCodexSockets(reading, shell, layers);
    flagCodexPrograms(reading, layers);
}

} // namespace grantscope
