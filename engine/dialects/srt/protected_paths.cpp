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

// What srt protects on account of a file that it finds, given by its path from the start directory. A file
// counts as deep as the search depth, and a directory such as `.vscode` one level less.
std::optional<std::string> protectedFor(const std::string& file, const RuntimeLists& lists) {
    const std::string lower = inLowerCase('/' + file);
    const auto depthAt = [&lower](std::size_t slash) {
        return std::count(lower.begin(), lower.begin() + static_cast<std::ptrdiff_t>(slash) + 1, '/');
    };
    const bool isNamed = std::ranges::count(runtimeProtectedFiles, baseName(lower)) > 0;
    for (std::size_t slash = 0; slash != std::string::npos; slash = lower.find('/', slash + 1)) {
        const std::string_view rest = std::string_view(lower).substr(slash + 1);
        std::optional<std::string> found;
        for (const std::string_view directory :
             {".vscode/", ".idea/", ".claude/commands/", ".claude/agents/", ".git/hooks/"})
            if (rest.starts_with(directory))
                found = file.substr(0, slash + directory.size() - 1);
        if (rest == ".git/head")
            found = joinPath(file.substr(0, file.rfind('/')), "hooks");
        if (rest == ".git/config" && !lists.allowGitConfig)
            found = file;
        if (found)
            return depthAt(slash) < lists.searchDepth ? found : std::nullopt;
    }
    return isNamed && depthAt(lower.rfind('/')) <= lists.searchDepth ? std::optional(file) : std::nullopt;
}

// srt runs as the same user, so its own search passes over the same gaps.
void searchProtected(const std::string& start, const RuntimeLists& lists, std::set<std::string>& found) {
    TreeWalk().walk(start, [&](const TreeEntry& entry) {
        if (entry.kind == FileKind::Regular)
            if (const std::optional<std::string> name =
                    protectedFor(entry.path().substr(start == "/" ? 1 : start.size() + 1), lists))
                found.insert(*name);
        return entry.depth <= lists.searchDepth && entry.name != "node_modules";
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
    } else if (targetKind(joinPath(reading.directory, ".git")) != FileKind::Absent) {
        names.insert(".git");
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
