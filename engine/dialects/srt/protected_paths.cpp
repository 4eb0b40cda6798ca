#include "engine/base/paths.h"
#include "engine/base/tree_walk.h"
#include "engine/dialects/srt/path_lists.h"

#include <algorithm>
#include <array>
#include <fmt/format.h>

namespace grantscope {
namespace {

constexpr std::array runtimeProtectedFiles{".gitconfig",    ".gitmodules", ".bashrc",
                                           ".bash_profile", ".zshrc",      ".zprofile",
                                           ".profile",      ".ripgreprc",  ".mcp.json"};

std::string inLowerCase(std::string text) {
    std::ranges::transform(text, text.begin(), [](unsigned char letter) { return std::tolower(letter); });
    return text;
}

// What srt protects on account of a file that it finds, given by its path from the start directory.
std::optional<std::string> protectedFor(const std::string& file, bool allowGitConfig) {
    const std::string lower = inLowerCase('/' + file);
    const auto through = [&](std::string_view names) -> std::optional<std::string> {
        const std::size_t found = (lower + '/').find(fmt::format("/{}/", names));
        return found == std::string::npos ? std::nullopt
                                          : std::optional(file.substr(0, found + names.size()));
    };
    for (const char* directory : {".vscode", ".idea", ".git/hooks"})
        if (std::optional<std::string> found = through(directory); found && found != file)
            return found;
    if (through(".git"))
        return !allowGitConfig && lower.ends_with("/.git/config") ? std::optional(file) : std::nullopt;
    const bool named =
        std::ranges::find(runtimeProtectedFiles, baseName(lower)) != runtimeProtectedFiles.end();
    return named || through(".claude/commands") || through(".claude/agents") ? std::optional(file)
                                                                             : std::nullopt;
}

// srt runs as the same user, so its own search passes over the same gaps.
void searchProtected(const std::string& start, const RuntimeLists& lists, std::set<std::string>& found) {
    TreeWalk().walk(start, [&](const TreeEntry& entry) {
        if (entry.kind == FileKind::Regular)
            if (const std::optional<std::string> name = protectedFor(
                    entry.path().substr(start == "/" ? 1 : start.size() + 1), lists.allowGitConfig))
                found.insert(*name);
        return entry.depth < lists.searchDepth && entry.name != "node_modules";
    });
}

} // namespace

std::vector<RuntimePath> runtimeProtectedPaths(Reading& reading, const RuntimeLists& lists) {
    std::set<std::string> names(runtimeProtectedFiles.begin(), runtimeProtectedFiles.end());
    names.insert({".vscode", ".idea", ".claude/commands", ".claude/agents"});
    if (targetKind(joinPath(reading.directory, ".git")) == FileKind::Directory) {
        names.insert(".git/hooks");
        if (!lists.allowGitConfig)
            names.insert(".git/config");
    }
    searchProtected(reading.directory, lists, names);

    std::vector<RuntimePath> paths;
    paths.reserve(names.size());
    for (const std::string& name : names) {
        const std::string path = joinPath(reading.directory, name);
        paths.push_back({path, reading.addBuiltIn(
                                   RuleKind::DenyWrite, path,
                                   fmt::format("{}'s own protection of {}", reading.dialect.title, name))});
    }
    return paths;
}

} // namespace grantscope
