#include "engine/sandbox/plan/gate_plan.h"

#include "engine/base/paths.h"
#include "engine/policy/policy.h"

#include <algorithm>
#include <set>

namespace grantscope {
namespace {

class GatePlanner {
public:
    explicit GatePlanner(const Policy& policy) : tree_(policy.tree()) { visit(tree_.root(), false); }

    GatePlan plan(const std::vector<Graft>& grafts, std::vector<Mount>& mounts) {
        // The mount of a copy comes off if the real file is removed, and the gate must not show the next one.
        for (const Graft& graft : grafts)
            if (graft.kind == Graft::Kind::Text &&
                std::ranges::any_of(
                    served_, [&graft](const std::string& root) { return isWithin(graft.target, root); }))
                plan_.closed.push_back(graft.target);
        if (served_.empty())
            return {};
        std::erase_if(mounts,
                      [this](const Mount& mount) { return served_.contains(mount.path) || isGates(mount); });
        for (const std::string& root : plan_.roots)
            mounts.push_back({MountKind::Writable, root});
        for (const std::string& directory : bulky_)
            if (std::ranges::count(mounts, directory, &Mount::path) == 0)
                mounts.push_back({MountKind::Writable, directory});
        std::ranges::stable_sort(mounts, comesBeforeInTree, &Mount::path);
        return std::move(plan_);
    }

private:
    // Git follows these two as soon as they appear, and an empty one would break the repository.
    bool isGitDirectoryToGate(const RuleNode& node) const {
        return !node.split &&
               std::ranges::any_of(std::array{"commondir", "config.worktree"},
                                   [&](const char* name) {
                                       const auto child = node.children.find(name);
                                       return child != node.children.end() &&
                                              std::ranges::count(child->second.rules, repositorySource,
                                                                 &Rule::source) > 0;
                                   }) &&
               node.standing.writeDenial == nullptr && !node.standing.isLayered() &&
               tree_.judge(node.path, Access::Write).admitted();
    }

    void visit(const RuleNode& node, bool parentIsServed) {
        const bool served =
            (node.gated || isGitDirectoryToGate(node)) && fileKind(node.path) == FileKind::Directory;
        if (served) {
            served_.insert(node.path);
            if (!parentIsServed)
                plan_.roots.push_back(node.path);
            if (node.gated)
                plan_.wary.push_back(node.path);
            for (const auto& [name, child] : node.children) {
                addRefusals(child);
                if (node.gated)
                    plan_.pinned.push_back(child.path);
            }
            for (const char* name : {"objects", "refs", "lfs"})
                if (std::string path = joinPath(node.path, name);
                    !node.gated && !node.children.contains(name) && fileKind(path) == FileKind::Directory)
                    bulky_.push_back(std::move(path));
        }
        for (const auto& [name, child] : node.children)
            visit(child, served);
    }

    void addRefusals(const RuleNode& node) {
        if (node.standing.denial != nullptr)
            return plan_.closed.push_back(node.path);
        if (node.standing.writeDenial != nullptr || node.standing.writer == nullptr)
            plan_.frozen.push_back(node.path);
        if (node.anchor != nullptr)
            plan_.pinned.push_back(node.path);
        for (const auto& [name, child] : node.children)
            addRefusals(child);
    }

    // Whether the gate does that mount's work. Directories that are admitted keep theirs, for speed.
    bool isGates(const Mount& mount) const {
        if (!served_.contains(parentPath(mount.path)))
            return false;
        if (mount.kind != MountKind::Writable)
            return mount.kind == MountKind::ReadOnly || mount.kind == MountKind::Mask;
        // A database that is open outside the run shares memory through its `-shm` file, which FUSE cannot
        // pass.
        const std::string database = mount.path.ends_with("-wal") || mount.path.ends_with("-shm")
                                         ? mount.path.substr(0, mount.path.size() - 4)
                                         : mount.path;
        return mount.file == FileKind::Regular && fileKind(database + "-shm") == FileKind::Absent;
    }

    const RuleTree& tree_;
    GatePlan plan_;
    std::set<std::string> served_;
    std::vector<std::string> bulky_;
};

} // namespace

GatePlan planGate(const Policy& policy, const std::vector<Graft>& grafts, std::vector<Mount>& mounts) {
    return GatePlanner(policy).plan(grafts, mounts);
}

} // namespace grantscope
