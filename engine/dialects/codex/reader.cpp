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

// From Codex's documentation: the administrator's hosts turn the proxy on, and join the profile's.
void reviewCodexNetwork(Reading& reading, const CodexSettings& settings,
                        const CodexPermissions& permissions) {
    const Setting* required = settings.requirements.member("experimental_network");
    if (required != nullptr && required->textAt("enabled") == "false")
        required = nullptr;
    const Setting& features = settings.requirements.find("features.network_proxy") != nullptr
                                  ? settings.requirements
                                  : settings.merged;
    const bool proxied = required != nullptr || features.isTrue("features.network_proxy") ||
                         features.isTrue("features.network_proxy.enabled");
    if (permissions.networkEnabledBy != nullptr && !proxied) {
        reading.hosts = HostRules::open();
        reading.facts.push_back({"Network", "open"});
        return reading.flagOpenNetwork(
            permissions.networkEnabledBy->place,
            permissions.domains != nullptr
                ? "The network is wide open: the domains count only with features.network_proxy = true."
                : "The network is wide open, so whatever a command can read, it can send away.");
    }
    Setting domains;
    if (permissions.networkEnabledBy != nullptr && permissions.domains != nullptr)
        domains = *permissions.domains;
    if (required != nullptr) {
        if (required->isTrue("managed_allowed_domains_only"))
            std::erase_if(domains.children, [](const Setting& domain) { return domain.text == "allow"; });
        std::ranges::copy(required->itemsAt("domains"), std::back_inserter(domains.children));
        for (const auto& [list, verdict] :
             {std::pair("allowed_domains", "allow"), {"denied_domains", "deny"}})
            for (const Setting& host : required->itemsAt(list))
                domains.children.push_back({Setting::Type::Text, host.text, verdict, {}, host.place});
    }
    readCodexHosts(reading, domains);
    std::vector<std::string> hosts;
    for (const Setting& domain : domains.children)
        if (domain.text == "allow")
            hosts.push_back(domain.key);
    reading.facts.push_back({"Network", hosts.empty() ? "offline" : "only " + joinText(hosts, ", ")});
}

// A rule allows its command unless it says otherwise.
std::optional<Place> firstAllowingRule(const std::string& file) {
    static const RE2 comment(R"((?m)^[ \t]*#.*)", RE2::Latin1);
    static const RE2 holdsBack(R"(decision\s*=\s*["'](?:prompt|forbidden))", RE2::Latin1);
    constexpr std::string_view call = "prefix_rule";
    std::string text = readRegularFile(realPath(file), settingsSizeLimit).value_or("");
    RE2::GlobalReplace(&text, comment, "");
    for (std::size_t start = text.find(call); start != std::string::npos;) {
        const std::size_t next = text.find(call, start + call.size());
        if (!RE2::PartialMatch(text.substr(start, next - start), holdsBack))
            return Place{file, problemAt(text, start, {}).line};
        start = next;
    }
    return std::nullopt;
}

// The settings under which a command leaves the sandbox although the user is not asked, each in words.
std::vector<std::pair<Place, std::string>> unaskedWaysOutOfCodex(const Reading& reading,
                                                                 const CodexSettings& settings) {
    std::set<std::string> directories{joinPath(codexHome(reading.machine), "rules")};
    for (const SettingsFile& file : reading.files)
        if (file.scope == "system" || (file.scope == "project" && file.whySkipped.empty()))
            directories.insert(joinPath(parentPath(file.path), "rules"));
    std::vector<std::pair<Place, std::string>> ways;
    for (const std::string& directory : directories)
        for (const std::string& name : listNamesEndingIn(directory, ".rules"))
            if (const std::optional<Place> place = firstAllowingRule(joinPath(directory, name + ".rules")))
                ways.emplace_back(*place, "a rule that allows it");
    if (const Setting* reviewer = settings.merged.member("approvals_reviewer");
        reviewer != nullptr && reviewer->text != "user" && settings.approval != "never")
        ways.emplace_back(reviewer->place, "approvals_reviewer = " + quotedSetting(reviewer->text));
    return ways;
}

// Codex lets no command out of a sandbox that denies a read, since the denial would be lost.
void addCodexWayOut(Reading& reading, const CodexSettings& settings, bool deniesReads, Channels& channels) {
    for (const auto& [place, cause] : unaskedWaysOutOfCodex(reading, settings)) {
        reading.flag(deniesReads ? Flaw::Kind::Remark : Flaw::Kind::WayOut, place,
                     fmt::format("A command {} outside the sandbox, unasked, under {}.{}",
                                 deniesReads ? "would run" : "can run", cause,
                                 deniesReads ? " By its source, Codex keeps it in while any path is denied."
                                             : " Denying any path keeps it in."));
        if (!deniesReads && channels.size() == 1)
            channels.push_back(std::make_unique<UnsandboxedChannel>(
                reading.add(RuleKind::Remark, "/", place, cause),
                "A command can run outside the sandbox, unasked, under {}."));
    }
    if (const Setting* approval = settings.merged.member("approval_policy");
        !deniesReads && settings.approval != "never")
        reading.flag(
            Flaw::Kind::Remark, approval != nullptr ? approval->place : placeOfSelector(reading, settings),
            R"(Codex may ask to run a command outside the sandbox; approval_policy = "never" stops that.)");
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
    Channels channels;
    channels.push_back(mountAsCodex(reading, permissions));
    const Place place = placeOfSelector(reading, settings);

    if (permissions.isUnconfined) {
        reading.facts.push_back({"Network", "open"});
        reading.hosts = HostRules::open();
        reading.flag(Flaw::Kind::WayOut, place, "With full access there is no sandbox at all.");
    } else {
        reviewCodexNetwork(reading, settings, permissions);
        addCodexWayOut(reading, settings, permissions.deniesReads(reading), channels);
    }

    if (const std::optional<std::string> program = codexProgram(reading.machine);
        program && !channels.front()->judge(reading, *program, Access::Read).admitted())
        reading.flag(
            Flaw::Kind::DoesNotStart, place,
            fmt::format(
                "Codex runs its own program inside the sandbox, and cannot read it; add {} = \"read\".",
                quotedSetting(reading.machine.abbreviate(parentPath(*program)))),
            *program);
    return channels;
}

} // namespace grantscope
