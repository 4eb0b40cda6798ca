#include "engine/policy/rules/project_location.h"

#include "engine/base/machine.h"
#include "engine/base/paths.h"
#include "engine/base/resolve.h"
#include "engine/base/tree_walk.h"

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

} // namespace grantscope
