#include "tests/dialects/random_settings.h"

#include "engine/base/json.h"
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
}

void RandomSettings::plant() {
    directories_ = {"~",   "~/a",       "~/a/b",       "~/a/b/c",      "~/a/d",
                    "~/e", "~/project", "~/project/s", "~/project/s/t"};
    for (const std::string& place : directories_) {
        for (const char* name : {"f", "k.pem"})
            files.push_back(write(joinPath(place, name)));
        newFiles.push_back(path(joinPath(place, "new")));
    }
    for (const char* name : {".git/config", ".git/hooks/h", "s/.bashrc", ".vscode/x", "~/a/.git/config"})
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
    const std::string& place = directories_[below(directories_.size())];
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

std::string RandomSettings::runtimeText() {
    Json lists;
    for (const char* list : {"denyRead", "allowRead", "allowWrite", "denyWrite"}) {
        lists[list] = Json::array();
        for (std::size_t count = below(4); count > 0; --count) {
            const std::string entry = chance(12) ? anyPattern() : anyPath() + (chance(10) ? "/**" : "");
            const bool relative = entry.starts_with("~/project") && chance(50);
            lists[list].push_back(relative ? '.' + entry.substr(9) : chance(20) ? path(entry) : entry);
        }
    }
    const std::string members = lists.dump();
    return runtimeSettings(members.substr(1, members.size() - 2));
}

std::string RandomSettings::codexText() {
    std::map<std::string, std::string> entries;
    if (chance(70))
        entries = {{":root", "read"}};
    else
        entries = {{":minimal", "read"},
                   {parentPath(codexProgram(machine()).value_or("/usr/bin/codex")), "read"}};
    if (chance(50))
        entries[":workspace_roots"] = "write";
    for (std::size_t count = 1 + below(6); count > 0; --count) {
        constexpr std::array accesses{"read", "write", "deny"};
        const std::string entry = anyPath();
        if (chance(10))
            entries[anyPattern()] = "deny";
        else
            entries[chance(20) ? path(entry) : entry] = accesses.at(below(accesses.size()));
    }
    std::string lines = "default_permissions = \"p\"\n[permissions.p.filesystem]\n";
    for (const auto& [key, access] : entries)
        lines += fmt::format("\"{}\" = \"{}\"\n", key, access);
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
