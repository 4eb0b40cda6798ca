#include "engine/dialects/claude_code/ways_out.h"

#include "engine/base/paths.h"
#include "engine/dialects/claude_code/plugins.h"
#include "engine/dialects/srt/ways_out.h"
#include "engine/policy/git/repository.h"

#include <algorithm>

namespace grantscope {
namespace {

constexpr std::array claudeHelperKeys{"apiKeyHelper",          "awsAuthRefresh",    "awsCredentialExport",
                                      "gcpAuthRefresh",        "otelHeadersHelper", "statusLine.command",
                                      "fileSuggestion.command"};

bool listsText(const Setting& parent, std::string_view key, const std::string& text) {
    return std::ranges::any_of(parent.itemsAt(key),
                               [&text](const Setting& item) { return item.text == text; });
}

// A project's server counts even before it is approved, since a session without a terminal does not ask.
void flagClaudeServers(Reading& reading, std::vector<Setting> switches) {
    const Machine& machine = reading.machine;
    std::vector<Setting> lists{readCompanionFile(
        reading,
        joinPath(machine.pathVariable("CLAUDE_CONFIG_DIR").value_or(machine.home()), ".claude.json"))};
    const std::optional<Repository> repository = findRepository(machine, reading.directory);
    for (const std::string& directory :
         std::set{reading.directory, repository ? repository->root : reading.directory})
        if (const Setting* projects = lists.front().member("projects"))
            if (const Setting* project = projects->member(directory)) {
                switches.push_back(*project);
                lists.push_back(switches.back());
            }
    lists.push_back(readCompanionFile(
        reading, joinPath(reading.options.systemDirectory, "claude-code/managed-mcp.json")));
    const auto flagUnless = [&](const Setting& list, std::string_view switchedOff) {
        for (const Setting& server : list.itemsAt("mcpServers"))
            if (std::ranges::none_of(
                    switches, [&](const Setting& each) { return listsText(each, switchedOff, server.key); }))
                flagMcpServer(reading, server);
    };
    for (const Setting& list : lists)
        flagUnless(list, "disabledMcpServers");
    for (std::string directory = reading.directory; directory != "/"; directory = parentPath(directory))
        flagUnless(readCompanionFile(reading, joinPath(directory, ".mcp.json")), "disabledMcpjsonServers");
}

void flagClaudePrograms(Reading& reading, const std::vector<Setting>& layers) {
    const Setting* noHooks = strongestSetting(layers, "disableAllHooks");
    const auto isManaged = [&reading](const Setting& setting) {
        return isWithin(setting.place.file, reading.options.systemDirectory);
    };
    for (const Setting& layer : layers)
        if (noHooks == nullptr || noHooks->text != "true" || (isManaged(layer) && !isManaged(*noHooks)))
            flagHooks(reading, layer);
    for (const char* key : claudeHelperKeys)
        if (const Setting* helper = strongestSetting(layers, key); helper != nullptr && !helper->text.empty())
            flagProgramOutside(reading, *helper, "The helper command " + quotedSetting(key));
    flagClaudeServers(reading, layers);
    flagClaudePlugins(reading, layers);
}

} // namespace

void flagClaudeCodeWaysOut(Reading& reading, const Channel& shell) {
    const std::vector<Setting> layers = settingsInForce(reading);
    const bool confined = !sharesHostNetwork(reading);
    CommandVariables variables = inheritedVariables(reading.machine);
    for (const Setting& layer : layers)
        for (const Setting& variable : layer.itemsAt("env"))
            variables[variable.key] = {variable.text, variable.place};
    for (const Setting& layer : layers)
        if (const Setting* sandbox = layer.member("sandbox"); confined && sandbox != nullptr)
            withholdAsRuntime(variables, *sandbox);
    flagSecretVariables(reading, variables,
                        std::string(confined ? "" : "turn the sandbox on, and ") +
                            R"(add {"name": "{}", "mode": "deny"} to sandbox.credentials.envVars)");

    const Setting* allSockets = strongestSetting(layers, "sandbox.network.allowAllUnixSockets");
    if (!confined)
        flagOpenSockets(reading, shell);
    else if (allSockets != nullptr && allSockets->text == "true")
        flagOpenSockets(reading, shell, allSockets->place);
    flagClaudePrograms(reading, layers);
}

} // namespace grantscope
