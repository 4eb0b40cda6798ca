#include "engine/sandbox/plan/plan_layers.h"

#include "engine/base/paths.h"
#include "engine/sandbox/plan/layer_store.h"

#include <algorithm>
#include <map>

namespace grantscope {
namespace {

using CoversByPath = std::map<std::string, Cover>; // sorted by path, a parent comes before what it holds

void coverWhatIsRefused(const Policy& policy, const RuleNode& node, CoversByPath& covers) {
    if (policy.judgeReal(node.path, Access::Read).admitted()) {
        for (const auto& [name, child] : node.children)
            coverWhatIsRefused(policy, child, covers);
        return;
    }
    // What exists is masked too, so that attempts are reported, and the mask needs something to lie on.
    const FileKind file = fileKind(node.path);
    covers[node.path] = {file == FileKind::Directory                             ? Cover::Kind::Directory
                         : file == FileKind::Absent || file == FileKind::Unknown ? Cover::Kind::Nothing
                                                                                 : Cover::Kind::File,
                         node.path};
}

std::vector<std::string> layeredSources(const RunPlan& plan) {
    std::vector<std::string> sources;
    for (const Mount& mount : plan.mounts.mounts)
        if (mount.kind == MountKind::Layered)
            sources.push_back(mount.path);
    for (const Graft& graft : plan.grafts)
        if (graft.kind == Graft::Kind::Layered && graft.lasts)
            sources.push_back(graft.source);
    return sources;
}

// A system's tools replace files such as /etc/shadow, and a mask then comes off. That matters only where the
// files' own modes would let the run read them, so other runs are spared the overlay.
void sealSystemSettings(const Policy& policy, RunPlan& plan, CoversByPath& covers) {
    const std::string directory = "/etc";
    const bool isMountedWhole = std::ranges::any_of(plan.mounts.mounts, [&directory](const Mount& mount) {
        return mount.path == directory && mount.kind == MountKind::ReadOnly;
    });
    const auto isOpenToUs = [&directory](const Rule& rule) {
        return rule.kind == RuleKind::Deny && isWithin(rule.real, directory) &&
               (::geteuid() == 0 ||
                (fileKind(rule.real) == FileKind::Regular && ::access(rule.real.c_str(), R_OK) == 0));
    };
    if (!isMountedWhole || std::ranges::none_of(policy.rules(), isOpenToUs))
        return;
    coverWhatIsRefused(policy, policy.tree().nearest(directory), covers);
    plan.layers.sealed = directory;
}

} // namespace

void planLayers(const Policy& policy, const RunRequest& request, RunPlan& plan) {
    const std::vector<std::string> sources = layeredSources(plan);
    CoversByPath covers;
    for (const std::string& source : sources) {
        if (std::ranges::count(plan.mounts.madeUp, source) > 0)
            covers[source] = {Cover::Kind::Directory, source};
        if (const RuleNode& node = policy.tree().nearest(source); node.path == source)
            coverWhatIsRefused(policy, node, covers);
    }
    std::stable_partition(plan.grafts.begin(), plan.grafts.end(),
                          [](const Graft& graft) { return graft.kind != Graft::Kind::Text; });
    for (const Graft& graft : plan.grafts) {
        const auto holdsIt = [&graft](const std::string& source) { return isWithin(graft.target, source); };
        if (graft.kind != Graft::Kind::Text || std::ranges::none_of(sources, holdsIt))
            continue;
        covers[graft.target] = {Cover::Kind::File, graft.target, graft.text};
        // On a mount of the real file, the text would come off when the host replaces that, and leave it
        // showing.
        if (policy.isLayered(parentPath(graft.target)))
            std::erase_if(plan.mounts.mounts,
                          [&graft](const Mount& mount) { return mount.path == graft.target; });
    }

    sealSystemSettings(policy, plan, covers);
    plan.layers.home = policy.machine().realHome();
    for (auto& [path, cover] : covers)
        plan.layers.covers.push_back(std::move(cover));
    const bool inMadeUpHome = request.operatorPolicy != nullptr;
    if (sources.empty() || !policy.workspace() || inMadeUpHome)
        return;
    plan.layers.store = layerStoreOf(policy);
    plan.layers.keepsWrites = policy.reachAt(*policy.workspace()) == Reach::Write;
}

} // namespace grantscope
