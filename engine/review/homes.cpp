#include "engine/review/homes.h"

#include "engine/base/paths.h"
#include "engine/base/tree_walk.h"
#include "engine/policy/files/computed_layer.h"
#include "engine/policy/rules/written_places.h"

namespace grantscope {
namespace {

using Purposes = std::map<std::string, std::string>;

HomeItem homeItem(const Policy& policy, const std::string& path, std::string purpose) {
    return {path, std::move(purpose), fileKind(path) != FileKind::Absent, policy.decide(path, Access::Read),
            policy.decide(path, Access::Write)};
}

std::string purposeByName(const std::string& path, XdgHome kind) {
    const std::string directory = baseName(parentPath(path));
    const std::string name = baseName(path);
    if (kind == XdgHome::Cache)
        return "Measured on this machine";
    if (kind == XdgHome::State && directory == "layers")
        return "What a project's runs wrote to their private layers";
    if (kind == XdgHome::State)
        return name == "state.json"          ? "Last choices"
               : name == writtenPlacesFolder ? "Where runs could write, so that links there are not trusted"
               : name == "backups"           ? "Files as they were before each change"
               : name == "runs"              ? "Past runs"
               : name == "window.ini"        ? "The window's sizes, appearance and recent files"
                                             : "";
    if (directory == "projects")
        return "Another project's grants";
    if (directory == "policies")
        return "A team policy";
    return directory == "presets" ? "A custom preset" : "";
}

// Two levels are all that Grantscope itself lays out.
void addHomeFiles(const std::string& home, XdgHome kind, Purposes& files) {
    TreeWalk walk;
    walk.walk(home, true, [&](const TreeEntry& entry, bool /*state*/) -> std::optional<bool> {
        const std::string path = entry.path();
        if (entry.depth == 1 && entry.name != ".git" && entry.name != writtenPlacesFolder &&
            targetKind(path) == FileKind::Directory)
            return true;
        files.emplace(path, purposeByName(path, kind));
        return std::nullopt;
    });
    for (const Gap& gap : walk.gaps())
        files[gap.path] = "It cannot be listed: " + gap.why();
}

HomeOverview overviewOf(const Policy& policy, XdgHome kind, std::string title, std::string purpose,
                        Purposes files) {
    const std::string home = policy.machine().ownHome(kind);
    HomeOverview overview{std::move(title), homeItem(policy, home, std::move(purpose))};
    addHomeFiles(home, kind, files);
    for (const auto& [path, filePurpose] : files)
        overview.files.push_back(homeItem(policy, path, filePurpose));
    return overview;
}

} // namespace

std::vector<HomeOverview> describeHomes(const Policy& policy) {
    const Machine& machine = policy.machine();
    Purposes expected{
        {globalPolicyFile(machine), "Grants for all projects"},
        {computedPolicyFile(machine), "Computes a policy layer"},
        {joinPath(machine.ownHome(XdgHome::Config), "AGENTS.md"), "Your instructions to agents"}};
    if (policy.workspace())
        expected.emplace(projectPolicyFile(machine, *policy.workspace()), "Grants for this project");
    return {overviewOf(policy, XdgHome::Config, "Config home",
                       "What you write. A run may read it if granted, and never write.", expected),
            overviewOf(policy, XdgHome::State, "State home",
                       "Last choices and run logs. A run may neither read nor write.", {}),
            overviewOf(policy, XdgHome::Cache, "Cache home",
                       "This machine's census; safe to delete. A run may never write.", {})};
}

} // namespace grantscope
