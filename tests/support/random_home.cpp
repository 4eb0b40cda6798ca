#include "tests/support/random_home.h"

#include "engine/base/paths.h"

#include <algorithm>
#include <array>
#include <filesystem>

namespace grantscope::test {

RandomHome::RandomHome(unsigned seed)
    : random_(seed), directories_{home(), workspace()}, paths_(directories_) {
    constexpr std::array meaningful{".config/git/ignore",
                                    ".config/git/credentials",
                                    ".config/gh/hosts.yml",
                                    ".config/gh/config.yml",
                                    ".config/grantscope/notes",
                                    ".cache/pip/x",
                                    ".cache/node/corepack/x",
                                    ".cache/grantscope/x",
                                    ".cargo/credentials",
                                    ".cargo/registry/x",
                                    ".ssh/id",
                                    ".npmrc",
                                    ".netrc",
                                    ".gradle/x",
                                    ".local/state/grantscope/x",
                                    "project/.git/config",
                                    "project/.git/hooks/x",
                                    "project/.env",
                                    "project/sub/.env",
                                    "project/sub/deep/x"};
    constexpr std::array odd{"a",        "b", "c",  "ab",    "a b",  "-x",  "*",  "new\nline",
                             "\xFF\xFE", "é", "=1", "\"q\\", ".ssh", "git", "<b>"};
    for (int i = 0; i < 30; ++i)
        plant(below(5) < 2 ? joinPath(home(), meaningful[below(meaningful.size())])
                           : joinPath(directories_[below(directories_.size())], odd[below(odd.size())]) +
                                 (below(2) == 0 ? "/f" : ""));
    addRoutesThroughLinks();
}

// Makes each missing step of the path, any of which may turn out a link instead.
void RandomHome::plant(const std::string& path) {
    std::string step = "/";
    for (const std::string_view name : pathComponents(path)) {
        step = joinPath(step, name);
        const FileKind kind = fileKind(step);
        if (kind == FileKind::Directory)
            continue;
        if (kind != FileKind::Absent)
            return;
        paths_.push_back(step);
        if (below(7) == 0) {
            const std::filesystem::path target = anyPath();
            link(step, (below(2) == 0 ? target : target.lexically_relative(parentPath(step))).string());
            return;
        }
        step == path ? write(step) : directories_.emplace_back(makeDirectory(step));
    }
}

void RandomHome::addRoutesThroughLinks() {
    for (const std::string& path : std::vector(paths_)) {
        if (fileKind(path) != FileKind::Link || targetKind(path) != FileKind::Directory)
            continue;
        paths_.push_back(path + "/..");
        for (const DirectoryEntry& entry : listDirectory(path))
            paths_.push_back(joinPath(path, entry.name));
    }
}

std::string RandomHome::anyPath() {
    // The first two, home and the workspace, come up seldom: denying either leaves nothing to run.
    const std::size_t first = paths_.size() > 2 && below(6) > 0 ? 2 : 0;
    const std::string& path = paths_[first + below(paths_.size() - first)];
    return below(8) == 0 ? path + "/missing" : path;
}

std::string RandomHome::anyPattern() {
    const std::string name = baseName(paths_[below(paths_.size())]);
    const std::array endings{"**/" + name, "*/" + name, name.substr(0, 1) + '*',
                             "**" + name.substr(name.size() - 1), std::string("*")};
    const std::string& ending = endings[below(endings.size())];
    return below(3) == 0 ? ending : joinPath(directories_[below(directories_.size())], ending);
}

std::vector<LayerEntry> RandomHome::anyEntries(std::initializer_list<RootList> lists, int most) {
    std::vector<LayerEntry> entries;
    for (const RootList list : lists)
        for (std::size_t left = below(static_cast<std::size_t>(most) + 1); left > 0; --left)
            entries.push_back({list, list == RootList::Deny && below(3) == 0 ? anyPattern() : anyPath()});
    std::erase_if(entries, [](const LayerEntry& entry) { return entry.spellingProblem().has_value(); });
    return entries;
}

Restriction RandomHome::anyRestriction() {
    Layer layer{.source = write(outside() + "/restrict" + std::to_string(++restrictions_)),
                .entries = anyEntries({RootList::Read, RootList::Read, RootList::Write, RootList::Deny}, 2),
                .hasReadRoots = below(3) > 0,
                .hasWriteRoots = below(2) > 0};
    for (const char* system : {"/usr", "/lib", "/lib64", "/bin", "/etc"})
        layer.entries.push_back({RootList::Read, system});
    return {layer};
}

PolicyInputs RandomHome::anyInputs() {
    std::vector<std::string> inProject;
    std::ranges::copy_if(directories_, std::back_inserter(inProject),
                         [this](const std::string& path) { return isWithin(path, workspace()); });
    // A subdirectory is either where the run starts, or the whole workspace.
    const std::string start = inProject[below(inProject.size())];
    PolicyInputs inputs{.machine = {environment, start},
                        .workspace = below(3) == 0 ? start : workspace(),
                        .readOnlyWorkspace = below(8) == 0,
                        .presets = builtInPresets()};
    inputs.layers.push_back(
        {.source = "first", .entries = anyEntries({RootList::Read, RootList::Write, RootList::Deny}, 3)});
    inputs.layers.push_back(
        {.source = "second", .entries = anyEntries({RootList::Read, RootList::Write, RootList::Deny}, 1)});
    while (below(4) == 0)
        inputs.restrictions.push_back(anyRestriction());
    return inputs;
}

} // namespace grantscope::test
