#include "engine/base/paths.h"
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

void searchProtected(const std::string& start, const std::string& below, int depth, bool allowGitConfig,
                     std::set<std::string>& found) {
    for (const DirectoryEntry& entry : visibleEntries(joinPath(start, below))) {
        const std::string path = below.empty() ? entry.name : joinPath(below, entry.name);
        if (entry.kind == FileKind::Directory && depth > 1 && entry.name != "node_modules")
            searchProtected(start, path, depth - 1, allowGitConfig, found);
        else if (entry.kind == FileKind::Regular)
            if (const std::optional<std::string> name = protectedFor(path, allowGitConfig))
                found.insert(*name);
    }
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
    searchProtected(reading.directory, {}, lists.searchDepth, lists.allowGitConfig, names);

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
