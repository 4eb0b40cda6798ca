#include "engine/base/json.h"
#include "engine/base/paths.h"
#include "engine/base/tree_walk.h"
#include "engine/dialects/formats.h"
#include "engine/dialects/regions.h"
#include "engine/policy/rules/preset_rules.h"
#include "engine/secrets/credentials.h"

#include <algorithm>
#include <set>

namespace grantscope {
namespace {

class HarnWriter {
public:
    explicit HarnWriter(const Policy& policy)
        : policy_(policy), usual_({{"HOME", policy.machine().home()},
                                   {"PATH", policy.machine().variable("PATH").value_or("")}},
                                  "/"),
          regions_(nameableRegions(policy, isUtf8Path, exported_)) {
        for (const Region& region : regions_)
            if (region.narrows())
                holes_.insert(region.path);
    }

    Export write() {
        const std::vector<std::string> harnPresets = *parseLayer(R"({"process_sandbox": {}})", "").presets;
        for (const Preset& preset : policy_.inputs().presets)
            if (preset.file.empty() && std::ranges::find(harnPresets, preset.name) != harnPresets.end())
                addPreset(preset);
        for (const Region& region : regions_)
            addRegion(region);
        if (workspaces_.empty())
            exported_.widened(policy_.workspace().value_or(""),
                              "with no workspace_roots, Harn makes its own project root writable");
        noteWhatPathsCannotSay(policy_, exported_);
        exported_.text = dumpJson({{"workspace_roots", workspaces_},
                                   {"process_sandbox",
                                    {{"presets", presets_},
                                     {"read_roots", reads_},
                                     {"write_roots", writes_},
                                     {"read_deny_roots", denials_}}}}) +
                         '\n';
        return std::move(exported_);
    }

private:
    // Harn's preset can stand for ours unless it would admit more: Harn knows no ceiling and no XDG variable.
    void addPreset(const Preset& preset) {
        std::map<std::string, Reach> roots;
        for (const Rule& rule : presetRules(preset, usual_, policy_.inputs().platform)) {
            if (rule.reason == Reason::Private && !hasPrivateTemp(policy_))
                return;
            const std::string real = realPath(rule.path);
            if (!rule.admits() || rule.reason == Reason::Private ||
                isDenial(policy_.judge(real, Access::Read).reason))
                continue;
            const Reach wanted = rule.kind == RuleKind::Write ? Reach::Write : Reach::Read;
            if (policy_.reachAt(real) < wanted)
                return exported_.lost({}, "the preset " + preset.name +
                                              " is written out as roots, since Harn's own would admit more");
            roots[real] = std::max(roots[real], wanted);
        }
        presets_.push_back(preset.name);
        covered_.merge(roots);
    }

    void addRegion(const Region& region) {
        const auto covered = covered_.find(region.path);
        if (region.reach == Reach::None)
            addDenial(region);
        else if (region.narrows() && !isSplitOut(region.path))
            exported_.widened(region.path,
                              "writable, because Harn has no read-only path inside a writable root");
        else if (region.narrows() || (covered != covered_.end() && covered->second >= region.reach))
            return;
        else if (region.reach == Reach::Read)
            reads_.push_back(region.path);
        else if (region.path == policy_.workspace())
            workspaces_.push_back(region.path);
        else if (region.rule != nullptr && region.rule->reason == Reason::Grant && holdsHole(region.path))
            splitGrant(region.path);
        else
            writes_.push_back(region.path);
    }

    void addDenial(const Region& region) {
        const auto builtIn = [&](const Credential& credential) {
            return credential.origin == "harn" && locateListedPath(usual_, credential.path) == region.path;
        };
        if (std::ranges::none_of(credentialDenylist(), builtIn))
            denials_.push_back(region.path);
        if (region.outer == Reach::Write && !isSplitOut(region.path))
            exported_.widened(region.path, "on Linux, Harn does not enforce a denial inside a writable root");
    }

    bool holdsHole(const std::string& directory) const {
        const std::string prefix = directory == "/" ? directory : directory + '/';
        const auto next = holes_.lower_bound(prefix);
        return next != holes_.end() && next->starts_with(prefix);
    }

    bool isSplitOut(const std::string& hole) const {
        std::string above = parentPath(hole);
        while (fileKind(above) != FileKind::Directory)
            above = parentPath(above);
        return split_.contains(above);
    }

    void splitGrant(const std::string& root) {
        reads_.push_back(root);
        exported_.lost(
            root, "split into the entries that it has now, to keep the denied and protected paths in it");
        addEntries(root);
    }

    void addEntries(const std::string& directory) {
        split_.insert(directory);
        TreeWalk walk;
        walk.walk(directory, [this](const TreeEntry& entry) {
            const std::string path = entry.path();
            if (entry.kind == FileKind::Link || holes_.contains(path) || isPrivateRoot(path) ||
                !isUtf8Path(path))
                return false;
            if (path != policy_.workspace() && holdsHole(path)) {
                split_.insert(path);
                return true;
            }
            (path == policy_.workspace() ? workspaces_ : writes_).push_back(path);
            return false;
        });
        for (const Gap& gap : walk.gaps())
            exported_.lost(gap.path, "its entries are left out, since it cannot be listed: " + gap.why());
    }

    const Policy& policy_;
    const Machine usual_; ///< the host as Harn sees it
    Export exported_;
    const std::vector<Region> regions_;
    std::set<std::string> holes_;
    std::map<std::string, Reach> covered_;
    std::set<std::string> split_;
    std::vector<std::string> workspaces_, presets_, reads_, writes_, denials_;
};

} // namespace

Export exportHarn(const Policy& policy) {
    return HarnWriter(policy).write();
}

} // namespace grantscope
