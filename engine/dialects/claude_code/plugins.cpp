#include "engine/dialects/claude_code/plugins.h"

#include "engine/base/paths.h"
#include "engine/base/text.h"
#include "engine/dialects/claude_code/scopes.h"

#include <algorithm>
#include <array>
#include <fmt/format.h>

namespace grantscope {
namespace {

/// Something that a plugin runs. It lies in a usual file, or the manifest has it or names another.
struct PluginPart {
    const char* words;
    const char* usualFile;
    const char* manifestKey;
};

constexpr std::array pluginParts{PluginPart{"hooks", "hooks/hooks.json", "hooks"},
                                 PluginPart{"MCP servers", ".mcp.json", "mcpServers"},
                                 PluginPart{"language servers", ".lsp.json", "lspServers"}};

// The register has a list of installations for each plugin, or in its first version just one.
std::vector<std::string> pluginDirectories(const Setting& installed, const std::string& name) {
    const Setting* plugins = installed.member("plugins");
    const Setting* entry = plugins != nullptr ? plugins->member(name) : nullptr;
    if (entry == nullptr)
        return {};
    std::vector<std::string> directories;
    for (const Setting& each : entry->type == Setting::Type::List ? entry->children : std::vector{*entry})
        if (const std::string_view path = each.textAt("installPath"); path.starts_with('/'))
            directories.emplace_back(path);
    return directories;
}

std::set<std::string> filesOfPart(const Setting& manifest, const PluginPart& part) {
    std::set<std::string> files{part.usualFile};
    if (const Setting* listing = manifest.member(part.manifestKey))
        for (const Setting& each :
             listing->type == Setting::Type::List ? listing->children : std::vector{*listing})
            if (each.text.ends_with(".json"))
                files.insert(each.text);
    return files;
}

Flaw flawOfPlugin(Reading& reading, const Setting& plugin, const std::vector<std::string>& directories) {
    Flaw flaw{.kind = Flaw::Kind::WayOut, .place = plugin.place};
    std::set<std::string> seen;
    for (const std::string& directory : directories) {
        const Setting manifest =
            readCompanionFile(reading, joinPath(directory, ".claude-plugin/plugin.json"));
        for (const PluginPart& part : pluginParts) {
            const auto add = [&](const Setting& listing) {
                seen.insert(part.words);
                flaw.commands.push_back(outsideCommandOf(reading, listing));
            };
            if (const Setting* listing = manifest.member(part.manifestKey))
                add(*listing);
            for (const std::string& name : filesOfPart(manifest, part))
                if (const std::string file = normalPath(joinPath(directory, name));
                    targetKind(file) == FileKind::Regular)
                    add(readCompanionFile(reading, file));
        }
    }
    std::vector<std::string> parts;
    for (const PluginPart& part : pluginParts)
        if (seen.contains(part.words))
            parts.emplace_back(part.words);
    flaw.message = fmt::format(
        "The plugin {} {}, which run outside the sandbox, with all your rights.", quotedSetting(plugin.key),
        parts.empty() ? "may have hooks or servers" : "has " + joinText(parts, " and "));
    return flaw;
}

} // namespace

// A plugin whose files show nothing is no all-clear, since its entry in a marketplace can add the same parts.
// The flaw lies in the settings and not in the plugin's directory, which changes with each version.
void flagClaudePlugins(Reading& reading, const std::vector<Setting>& layers) {
    std::map<std::string, const Setting*> switches;
    for (const Setting& layer : layers)
        for (const Setting& plugin : layer.itemsAt("enabledPlugins"))
            switches[plugin.key] = &plugin;
    std::erase_if(switches, [](const auto& each) { return each.second->text == "false"; });
    if (switches.empty())
        return;
    const Setting installed =
        readCompanionFile(reading, joinPath(claudeHome(reading.machine), "plugins/installed_plugins.json"));
    for (const auto& [name, setting] : switches)
        reading.flag(flawOfPlugin(reading, *setting, pluginDirectories(installed, name)));
}

} // namespace grantscope
