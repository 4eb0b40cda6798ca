#include "tests/dialects/random_settings.h"

#include "engine/base/paths.h"
#include "engine/base/text.h"
#include "engine/dialects/codex/permissions.h"

#include <fmt/format.h>

namespace grantscope::test {

RandomSettings::RandomSettings(const std::string& name, unsigned seed) : SandboxScene(name), random_(seed) {
    borrowProgram();
    plant();
    text = name == "srt" ? runtimeText() : name == "codex" ? codexText() : bubblewrapText();
    file = write(outside() + "/settings/config.toml", text);
    options.file = file;
    environment["CODEX_HOME"] = parentPath(file);
    for (std::size_t count = 2 + below(4); count > 0; --count) {
        const std::string& place = chance(20) ? oddDirectories_[below(oddDirectories_.size())]
                                              : directories_[below(directories_.size())];
        const bool whole = chance(40) && !isWithin(workspace(), path(place));
        secrets.push_back(path(whole ? place : joinPath(place, chance(50) ? "f" : "k.pem")));
    }
}

void RandomSettings::plant() {
    directories_ = {"~",   "~/a",       "~/a/b",       "~/a/b/c",      "~/a/d",
                    "~/e", "~/project", "~/project/s", "~/project/s/t"};
    oddDirectories_ = {"~/a/[b]", "~/project/[s]", "~/project/[s]/t", "~/e/t\tb"};
    for (const auto* places : {&directories_, &oddDirectories_})
        for (const std::string& place : *places) {
            files.push_back(write(joinPath(place, "f")));
            files.push_back(write(joinPath(place, "k.pem"), "dummy\ntoken=abc\n"));
            newFiles.push_back(path(joinPath(place, "new")));
        }
    for (const char* name :
         {".git/config", ".git/hooks/h", "s/.bashrc", ".vscode/x", "~/a/.git/config", "s/.git/HEAD",
          "s/.git/hooks/h", "s/t/.vscode/x", "s/t/.ZSHRC", "s/.claude/agents/x"})
        if (chance(40))
            files.push_back(write(name));
    for (const char* name : {".bashrc", ".codex", "~/a/.aws", "~/e/absent"})
        newFiles.push_back(path(name));
    for (const char* name : {"~/l", "~/a/l", "~/project/l"}) {
        const std::string& target = directories_[1 + below(directories_.size() - 1)];
        const bool toFile = chance(30);
        link(name, toFile ? target + "/f" : target);
        links_.emplace_back(name);
        if (!toFile)
            links_.push_back(joinPath(name, "f"));
        files.push_back(path(links_.back()));
    }
}

std::string RandomSettings::anyPath() {
    const std::string& place = options.name != "bwrap" && chance(options.name == "srt" ? 12 : 4)
                                   ? oddDirectories_[below(oddDirectories_.size())]
                                   : directories_[below(directories_.size())];
    const std::size_t kind = below(100);
    return kind < 70   ? place
           : kind < 81 ? place + "/f"
           : kind < 89 ? links_[below(links_.size())]
           : kind < 93 ? place + "/new"
                       : fmt::format("{}/absent/{}", chance(70) ? "~/project" : place, below(3));
}

std::string RandomSettings::anyPattern() {
    constexpr std::array patterns{"*.pem", "**/*.pem", "**/f", "*/f", "?", "[bs]/*", "**"};
    return joinPath(directories_[below(directories_.size())], patterns.at(below(patterns.size())));
}

Json RandomSettings::runtimeEntry() {
    std::string entry = chance(12) ? anyPattern() : anyPath() + (chance(10) ? "/**" : "");
    if (chance(3))
        entry = oddDirectories_[below(oddDirectories_.size())] + "/*.pem";
    const bool relative = entry.starts_with("~/project") && chance(50);
    entry = relative ? '.' + entry.substr(9) : chance(20) ? path(entry) : entry;
    return chance(15) ? Json{{"path", entry}, {"literal", true}} : Json(entry);
}

Json RandomSettings::runtimeCredential() {
    if (chance(50))
        return {{"path", chance(15) ? anyPattern() : anyPath()}, {"mode", "deny"}};
    Json entry{{"path", joinPath(directories_[below(directories_.size())], chance(50) ? "f" : "k.pem")},
               {"mode", "mask"}};
    if (chance(70))
        entry["extract"] = R"(token=(\S+))";
    if (entry.contains("extract") && chance(50))
        entry["onExtractNoMatch"] = chance(80) ? "deny" : "error";
    return entry;
}

std::string RandomSettings::runtimeText() {
    Json settings = Json::parse(runtimeSettings(""));
    Json& filesystem = settings["filesystem"];
    for (const char* list : {"denyRead", "allowRead", "allowWrite", "denyWrite"})
        for (std::size_t count = below(4); count > 0; --count)
            filesystem[list].push_back(runtimeEntry());
    if (chance(20))
        filesystem["default"] = chance(80) ? "allow" : "deny";
    if (chance(10))
        filesystem["allowGitConfig"] = true;
    if (chance(10))
        settings["mandatoryDenySearchDepth"] = 1 + below(4);
    if (chance(40)) {
        settings["credentials"]["allowPlaintextInject"] = true;
        std::set<std::string> named;
        for (std::size_t count = 1 + below(2); count > 0; --count)
            if (const Json entry = runtimeCredential(); named.insert(entry["path"].get<std::string>()).second)
                settings["credentials"]["files"].push_back(entry);
    } else if (chance(15)) {
        settings["filesystem"]["disabled"] = chance(30);
    }
    return settings.dump() + '\n';
}

std::string RandomSettings::codexProfile(std::string_view name) {
    std::map<std::string, std::string> entries;
    const bool extends = chance(20);
    if (!extends && chance(70))
        entries = {{":root", "read"}};
    else if (!extends)
        entries = {{":minimal", "read"},
                   {parentPath(codexProgram(machine()).value_or("/usr/bin/codex")), "read"}};
    if (chance(50))
        entries[":workspace_roots"] = "write";
    for (std::size_t count = 1 + below(name == "p" ? 6 : 3); count > 0; --count) {
        constexpr std::array accesses{"read", "write", "deny"};
        const std::string entry = anyPath();
        if (chance(10))
            entries[anyPattern()] = "deny";
        else
            entries[chance(20) ? path(entry) : entry] = accesses.at(below(accesses.size()));
    }
    const bool inBraces = chance(15);
    std::string lines = fmt::format("[permissions.{}]\n", name);
    if (extends)
        lines += chance(50) ? "extends = \":workspace\"\n" : "extends = \":read-only\"\n";
    lines += inBraces ? "filesystem = {\n" : fmt::format("[permissions.{}.filesystem]\n", name);
    for (const auto& [key, access] : entries)
        lines += fmt::format("{} = \"{}\"{}\n", quotedSetting(key), access, inBraces ? ", # why" : "");
    return inBraces ? lines + "}\n" : lines;
}

std::string RandomSettings::codexMode() {
    constexpr std::array modes{"read-only", "workspace-write", "workspace-write", "danger-full-access"};
    std::string lines = fmt::format("sandbox_mode = \"{}\"\n", modes.at(below(modes.size())));
    if (chance(40))
        lines += fmt::format("[sandbox_workspace_write]\nwritable_roots = [\"{}\"]\n",
                             directories_[1 + below(directories_.size() - 1)]);
    return lines;
}

std::string RandomSettings::codexRequirements() {
    std::string top, tables;
    if (chance(35))
        top += fmt::format("allowed_sandbox_modes = [{}{}{}]\n", chance(90) ? R"("read-only", )" : "",
                           chance(50) ? R"("workspace-write", )" : "",
                           chance(20) ? R"("danger-full-access")" : "");
    if (chance(15))
        top += fmt::format("allowed_approval_policies = [\"{}\"]\n", chance(50) ? "never" : "on-request");
    if (chance(40)) {
        const bool hasOwn = chance(50);
        top += hasOwn ? "default_permissions = \"r\"\n" : "";
        tables += fmt::format("[allowed_permission_profiles]\n\":workspace\" = true\n\":read-only\" = {}\n",
                              chance(90));
        tables += chance(50) ? "p = true\n" : "";
        tables += hasOwn ? "r = true\n" + codexProfile("r") : "";
    }
    if (chance(50))
        tables += fmt::format("[permissions.filesystem]\ndeny_read = [{}]\n",
                              quotedSetting(chance(20) ? anyPattern() : anyPath()));
    return top + tables;
}

void RandomSettings::writeOtherCodexFile(const std::string& name, const std::string& content) {
    write(name.starts_with('.') ? name : joinPath(options.systemDirectory, "codex/" + name), content);
    otherTexts += fmt::format("# {}\n{}", name, content);
}

std::string RandomSettings::codexText() {
    const auto selection = [this](std::string_view name) {
        return fmt::format("default_permissions = \"{}\"\n{}", name, codexProfile(name));
    };
    std::string lines =
        chance(15) ? fmt::format("approval_policy = \"{}\"\n", chance(85) ? "never" : "untrusted") : "";
    const bool usesMode = chance(20);
    lines += usesMode ? codexMode() : selection("p");
    // `codex sandbox` heeds no file's mode unless some layer selects a profile.
    if (usesMode || chance(10))
        writeOtherCodexFile("config.toml",
                            chance(70) ? "default_permissions = \":read-only\"\n" : selection("s"));
    if (chance(20))
        writeOtherCodexFile("managed_config.toml", chance(60) ? codexMode() : selection("m"));
    if (chance(45))
        writeOtherCodexFile("requirements.toml", codexRequirements());
    if (chance(15)) {
        writeOtherCodexFile(".codex/config.toml", chance(50) ? codexMode() : selection("j"));
        lines += fmt::format("[projects.\"{}\"]\ntrust_level = \"{}\"\n", workspace(),
                             chance(80) ? "trusted" : "untrusted");
    }
    return lines;
}

std::string RandomSettings::bubblewrapText() {
    std::string line = chance(60)
                           ? "exec bwrap --ro-bind / / --dev /dev"
                           : "exec bwrap --ro-bind /usr /usr --symlink usr/bin /bin --symlink usr/lib /lib "
                             "--symlink usr/lib64 /lib64 --dev /dev";
    for (std::size_t count = 1 + below(5); count > 0; --count) {
        const std::string place = anyPath();
        const std::string source = chance(80) ? place : anyPath();
        const std::size_t kind = below(100);
        line += kind < 65   ? fmt::format(" \\\n  --{}bind{} {} {}", chance(50) ? "ro-" : "",
                                        chance(50) ? "-try" : "", source, place)
                : kind < 85 ? " \\\n  --tmpfs " + place
                : kind < 92
                    ? fmt::format(" \\\n  --ro-bind /dev/null {}/f", directories_[below(directories_.size())])
                : kind < 96 ? " \\\n  --dir " + place
                            : " \\\n  --remount-ro " + place;
    }
    return line + " \"$@\"\n";
}

} // namespace grantscope::test
