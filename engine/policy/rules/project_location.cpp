#include "engine/policy/rules/project_location.h"

#include "engine/base/error.h"
#include "engine/base/machine.h"
#include "engine/base/paths.h"
#include "engine/base/resolve.h"
#include "engine/base/tree_walk.h"

#include <fmt/format.h>

namespace grantscope {
namespace {

// Walks down only through the directories whose names the slug could go on with.
std::optional<std::string> projectBeneath(std::string_view slug, const std::string& directory,
                                          std::string_view rest) {
    std::optional<std::string> found;
    const auto restToMatch = [&](const std::string& path, std::string_view left) {
        if (left.empty() && projectSlug(path) == slug)
            found = path;
        return left.empty() || found ? std::nullopt : std::optional(left);
    };
    if (restToMatch(directory, rest))
        TreeWalk().walk(directory, rest, [&](const TreeEntry& entry, std::string_view left) {
            const std::string spelt = slugSpelling('/' + entry.name);
            return entry.isDirectory() && left.starts_with(spelt)
                       ? restToMatch(entry.path(), left.substr(spelt.size()))
                       : std::nullopt;
        });
    return found;
}

} // namespace

std::optional<std::string> projectAbove(std::string_view slug, const std::string& absolutePath) {
    for (const std::string& spelling : {absolutePath, realPath(parentPath(absolutePath))})
        for (std::string path = spelling; path != "/"; path = parentPath(path))
            if (projectSlug(path) == slug)
                return path;
    return std::nullopt;
}

std::optional<std::string> locateProject(std::string_view slug, const std::vector<std::string>& near) {
    for (const std::string& path : near)
        if (auto found = projectAbove(slug, path))
            return found;
    // A slug loses the dashes that it would begin with.
    const std::string tail = '-' + std::string(slug.substr(0, slug.rfind('-')));
    for (const std::string& path : near) {
        const std::string spelt = slugSpelling(path);
        for (std::size_t cut = 0; cut != std::string::npos; cut = tail.find('-', cut + 1))
            if (cut == 0 || spelt.ends_with(tail.substr(1, cut - 1)))
                if (auto found = projectBeneath(slug, path, std::string_view(tail).substr(cut)))
                    return found;
    }
    return std::nullopt;
}

std::optional<std::string> searchForProject(std::string_view slug, const std::vector<std::string>& roots) {
    constexpr std::size_t nameLimit = 2'000'000;
    constexpr std::size_t shortestCutSlug = 48; // a cut one has 73 bytes, less the dashes that it began with
    if (slug.size() < shortestCutSlug)
        return std::nullopt;
    std::optional<std::string> found;
    TreeWalk walk([&found](std::size_t names) { return !found && names <= nameLimit; });
    for (const std::string& root : roots)
        walk.walk(root, [&](const TreeEntry& entry) {
            if (entry.isDirectory() && projectSlug(entry.path()) == slug)
                found = entry.path();
            return entry.name != ".git" && entry.path() != "/proc" && entry.path() != "/sys";
        });
    if (!found && walk.stopped())
        throw Error(
            fmt::format("cannot tell which project the relative denials in projects/{}.json belong to; make "
                        "them absolute, or remove the file",
                        slug));
    return found;
}

} // namespace grantscope
