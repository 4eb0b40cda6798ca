#include "engine/base/paths.h"
#include "engine/base/process.h"
#include "engine/base/text.h"
#include "engine/dialects/codex/permissions.h"
#include "engine/dialects/codex/record.h"
#include "engine/dialects/hosts.h"

#include <fmt/format.h>
#include <re2/re2.h>

namespace grantscope {
namespace {

Place placeOfSelector(const Reading& reading, const CodexSettings& settings) {
    return settings.selector ? settings.selector->place
                             : Place{reading.userFile(joinPath(codexHome(reading.machine), "config.toml"))};
}

void reviewCodexNetwork(Reading& reading, const CodexSettings& settings,
                        const CodexPermissions& permissions) {
    const bool proxied = settings.merged.isTrue("features.network_proxy") ||
                         settings.merged.isTrue("features.network_proxy.enabled");
    std::vector<std::string> hosts;
    if (permissions.domains != nullptr)
        for (const Setting& domain : permissions.domains->children)
            if (domain.text == "allow")
                hosts.push_back(domain.key);
    if (permissions.networkEnabledBy != nullptr && !proxied)
        reading.hosts = HostRules::open();
    else if (permissions.networkEnabledBy != nullptr && permissions.domains != nullptr)
        readCodexHosts(reading, *permissions.domains);
    if (permissions.networkEnabledBy != nullptr && !proxied)
        reading.flag(
            Flaw::Kind::WayOut, permissions.networkEnabledBy->place,
            permissions.domains != nullptr
                ? "The network is wide open: the domains count only with features.network_proxy = true."
                : "The network is wide open, so whatever a command can read, it can send away.");
    reading.facts.push_back({"Network", permissions.networkEnabledBy == nullptr || (proxied && hosts.empty())
                                            ? "offline"
                                        : proxied ? "only " + joinText(hosts, ", ")
                                                  : "open"});
}

void reviewCodexRules(Reading& reading) {
    static const RE2 allows(R"((decision\s*=\s*["']allow))", RE2::Latin1);
    const std::string directory = joinPath(codexHome(reading.machine), "rules");
    for (const DirectoryEntry& entry : listDirectory(directory)) {
        const std::string file = joinPath(directory, entry.name);
        const std::string text =
            file.ends_with(".rules") ? readRegularFile(file, settingsSizeLimit).value_or("") : "";
        if (re2::StringPiece found; RE2::PartialMatch(text, allows, &found))
            reading.flag(
                Flaw::Kind::WayOut,
                {file, problemAt(text, static_cast<std::size_t>(found.data() - text.data()), {}).line},
                "Commands that this file allows run outside the sandbox, says Codex's documentation.");
    }
}

} // namespace

std::optional<std::string> codexProgram(const Machine& machine) {
    const std::optional<std::string> found = findProgram(machine, "codex");
    if (!found)
        return std::nullopt;
    const std::string real = realPath(*found);
    if (!real.ends_with(".js"))
        return real;
    // The npm package starts a program from the package for this platform, which lies in it or beside it.
    const std::string package = parentPath(parentPath(real));
    for (const std::string& scope : {joinPath(package, "node_modules/@openai"), parentPath(package)}) {
        const auto matches = GlobSet({{scope, "codex-linux-*/vendor/*/bin/codex"}}).expand(true);
        if (!matches.front().empty())
            return realPath(matches.front().front().path);
    }
    return real;
}

Channels readCodex(Reading& reading) {
    const CodexSettings settings = readCodexLayers(reading);
    const CodexPermissions permissions = resolveCodexPermissions(reading, settings);
    std::unique_ptr<ShellChannel> shell = mountAsCodex(reading, permissions);
    const Place place = placeOfSelector(reading, settings);

    if (settings.selector && settings.selector->text.ends_with("danger-full-access")) {
        reading.facts.push_back({"Network", "open"});
        reading.hosts = HostRules::open();
        reading.flag(Flaw::Kind::WayOut, place, "With full access there is no sandbox at all.");
    } else {
        reviewCodexNetwork(reading, settings, permissions);
        reviewCodexRules(reading);
        const Setting* approval = settings.merged.member("approval_policy");
        if (approval == nullptr || approval->text != "never")
            reading.flag(Flaw::Kind::Remark, approval != nullptr ? approval->place : place,
                         "Codex may ask to run a command outside the sandbox; approval_policy = \"never\" "
                         "stops that.");
    }

    if (const std::optional<std::string> program = codexProgram(reading.machine);
        program && !shell->judge(reading, *program, Access::Read).admitted())
        reading.flag(
            Flaw::Kind::DoesNotStart, place,
            fmt::format(
                "Codex runs its own program inside the sandbox, and cannot read it; add {} = \"read\".",
                quotedSetting(reading.machine.abbreviate(parentPath(*program)))),
            *program);
    Channels channels;
    channels.push_back(std::move(shell));
    return channels;
}

} // namespace grantscope
