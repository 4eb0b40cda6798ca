#include "engine/sandbox/plan/mount_plan.h"

#include "engine/base/paths.h"
#include "engine/base/text.h"
#include "engine/policy/policy.h"
#include "engine/policy/rules/caches.h"
#include "engine/policy/rules/devices.h"
#include "engine/policy/rules/preset_writes.h"

#include <algorithm>
#include <fmt/format.h>
#include <set>
#include <unistd.h>

namespace grantscope {
namespace {

// What serves a path inside a run.
enum class Backing { Skeleton, ReadOnly, Writable, Layered, Private };

bool takesWrites(Backing backing) {
    return backing == Backing::Writable || backing == Backing::Layered;
}

bool isHost(Backing backing) {
    return backing == Backing::ReadOnly || takesWrites(backing);
}

bool isOperators(const Rule& rule) {
    return rule.reason == Reason::Grant || rule.reason == Reason::Restricted ||
           (rule.reason == Reason::Denied && rule.source != builtInSource);
}

class MountPlanner {
public:
    explicit MountPlanner(const Policy& policy) : policy_(policy), tree_(policy.tree()) {}

    MountPlan plan() {
        for (const auto& [path, target] : policy_.aliases())
            plan_.aliases.push_back({path, target});
        makeUpAbsentLayeredRoots();
        visit(tree_.root(), Backing::Skeleton);
        plan_.madeUp.assign(madeUp_.begin(), madeUp_.end());
        for (const Rule& rule : policy_.rules()) {
            if (rule.kind == RuleKind::Deny && !rule.isPattern())
                addDenial(rule);
            noteIdleRule(rule);
        }
        noteLaterMatches();
        for (const std::string& warning : policy_.warnings())
            plan_.notices.push_back({.message = warning});
        return std::move(plan_);
    }

private:
    Backing backingOfLeaf(const std::string& path) const {
        if (!tree_.judge(path, Access::Read).admitted())
            return Backing::Skeleton;
        // Where writes wait, the real directory is read-only beneath its layer.
        if (const Ruling write = tree_.judge(path, Access::Write);
            !write.admitted() || write.reason == Reason::Held)
            return Backing::ReadOnly;
        return policy_.isLayered(path) ? Backing::Layered : Backing::Writable;
    }

    void mount(Backing backing, const std::string& path, FileKind file) {
        const MountKind writing = backing == Backing::Layered ? MountKind::Layered : MountKind::Writable;
        plan_.mounts.push_back({takesWrites(backing) ? writing : MountKind::ReadOnly, path, file});
    }

    // A tool's first run would make its directory in home. The skeleton makes it up instead, and so must
    // serve the nearest directory that exists.
    void makeUpAbsentLayeredRoots() {
        for (const Rule& rule : policy_.rules()) {
            if (rule.state != RuleState::Missing || !isMadeUpIfAbsent(rule) || !policy_.isLayered(rule.real))
                continue;
            std::vector<std::string> absent;
            std::string above = rule.real;
            for (; fileKind(above) == FileKind::Absent; above = parentPath(above))
                absent.push_back(above);
            if (fileKind(above) != FileKind::Directory || policy_.isLayered(above))
                continue;
            madeUp_.insert(absent.begin(), absent.end());
            for (const std::string& path : absent)
                if (tree_.judge(parentPath(path), Access::Read).admitted() &&
                    !policy_.isLayered(parentPath(path)))
                    holdsMadeUp_.insert(parentPath(path));
        }
    }

    void addHostLink(const std::string& path) {
        const std::optional<std::string> target = linkTarget(path);
        if (target && !isDenial(tree_.judge(path, Access::Read).reason))
            plan_.links.push_back({path, *target});
    }

    void visit(const RuleNode& node, Backing above) {
        if (policy_.aliases().contains(node.path))
            return;
        if (node.standing.isPrivate)
            return visitPrivate(node);
        const bool holdsAlias = isWithin(node.path, "/toolchain") && node.leadsToRoot;
        if (above == Backing::Private && isWithin(node.path, "/dev"))
            return addDevice(node);
        FileKind file = fileKind(node.path);
        if (file == FileKind::Absent && (holdsAlias || madeUp_.contains(node.path)))
            file = FileKind::Directory;
        if (file == FileKind::Absent)
            return noteUnenforced(node, above);
        if (file == FileKind::Unknown)
            return; // the policy has closed the directory above, if a refusal depends on it
        if (file == FileKind::Link)
            return visitLink(node, above);

        const bool split = (node.split || holdsMadeUp_.contains(node.path)) && file == FileKind::Directory;
        const Backing backing = split ? Backing::Skeleton : backingOfLeaf(node.path);
        if (backing == Backing::Skeleton && above != Backing::Skeleton) {
            if (!split && isHost(above) && isRefusedByHost(node, file))
                return;
            plan_.mounts.push_back({split ? MountKind::Split : MountKind::Mask, node.path, file});
            if (!split && isHost(above) && above != Backing::Layered) // a layer has a cover beneath the mask
                noteMask(node);
        } else if (backing != above || (takesWrites(backing) && node.holdsMask)) {
            // A mount point cannot be renamed, which keeps a mask beneath it in place for the next run.
            mount(backing, node.path, file);
        }
        if (file != FileKind::Directory || node.standing.denial != nullptr)
            return;
        if (backing == Backing::Skeleton && node.leadsToRoot)
            addListing(node, split);
        for (const auto& [name, child] : node.children)
            visit(child, backing);
    }

    void visitPrivate(const RuleNode& node) {
        if (node.path == "/tmp")
            plan_.mounts.push_back(
                {node.standing.denial != nullptr ? MountKind::Mask : MountKind::Temporary, node.path});
        if (node.standing.denial != nullptr)
            return noteUnenforced(node, Backing::Private);
        for (const auto& [name, child] : node.children)
            visit(child, Backing::Private);
    }

    // It goes by the name in the grant too, such as a link in /dev/serial/by-id.
    void addDevice(const RuleNode& node) {
        if (!tree_.judge(node.path, Access::Write).admitted())
            return;
        std::set<std::string> names{node.path};
        for (const Rule* rule : node.rules)
            if (rule->admits() && isWithin(rule->path, "/dev") && !isInEveryRunsDev(rule->path))
                names.insert(rule->path);
        for (const std::string& name : names)
            plan_.devices.push_back({name, node.path});
    }

    void visitLink(const RuleNode& node, Backing above) {
        if (!isHost(above) && (node.waypoint || tree_.nearest(parentPath(node.path)).split ||
                               holdsMadeUp_.contains(parentPath(node.path))))
            addHostLink(node.path);
        if (above == Backing::Private || (isHost(above) && node.standing.denial != nullptr))
            plan_.mounts.push_back({MountKind::Mask, node.path, FileKind::Link});
        else if (takesWrites(above) && node.anchor != nullptr)
            mount(Backing::ReadOnly, node.path, FileKind::Link);
    }

    void addListing(const RuleNode& node, bool split) {
        Listing& listing = plan_.listings.emplace_back(Listing{node.path, split});
        for (const auto& [name, child] : node.children)
            if (child.leadsToRoot)
                listing.names.push_back(name);
        if (!split)
            return;
        // Entries that cannot be listed get no mount, and so stay refused.
        for (const DirectoryEntry& entry : tryListDirectory(node.path).value_or(DirectoryEntries())) {
            const std::string path = joinPath(node.path, entry.name);
            if (node.children.contains(entry.name))
                continue;
            if (entry.kind == FileKind::Link)
                addHostLink(path);
            else if (const Backing backing = backingOfLeaf(path);
                     isHost(backing) && fileKind(path) == entry.kind)
                mount(backing, path, entry.kind);
        }
    }

    // An ordinary user cannot read /etc/shadow in any case, and is spared the mask and its notice.
    static bool isRefusedByHost(const RuleNode& node, FileKind file) {
        const auto may = [&node](int mode) { return ::access(node.path.c_str(), mode) == 0; };
        return node.path.starts_with("/etc/") && ::geteuid() != 0 && !may(R_OK) && !may(W_OK) &&
               (file != FileKind::Directory || !may(X_OK));
    }

    void addDenial(const Rule& rule) {
        std::vector<std::string> names{rule.real};
        for (const FollowedLink& link : rule.links)
            if (link.last)
                names.push_back(link.location);
        plan_.denied.insert(plan_.denied.end(), names.begin(), names.end());
        // A mask needs the skeleton's node, so a masked path cannot look absent.
        for (const std::string& name : names)
            if (rule.hidden && !tree_.nearest(name).standing.masksHoles)
                plan_.hidden.push_back(name);
    }

    void notice(PlanNotice::Kind kind, const std::string& path, bool routine, std::string_view what) {
        plan_.notices.push_back(
            {kind, path, routine, fmt::format("{} {}", policy_.machine().abbreviate(path), what)});
    }

    bool isRoutine(const Rule& denial) const {
        if (denial.reason == Reason::Secret)
            return true;
        if (!denial.matchOf.empty())
            return denial.links.empty(); // the pattern has one notice for all that lie beneath it
        if (denial.kind == RuleKind::DenyWrite)
            return denial.placeholder == Placeholder::Withheld || denial.source != repositorySource;
        const bool inWorkspace = policy_.workspace() && isWithin(denial.real, *policy_.workspace());
        return !isOperators(denial) && !inWorkspace;
    }

    // MaskKeeper's work, under the wall that has layers.
    bool hidesAgain() const { return presetWritesOf(policy_.inputs()) == PresetWrites::ToLayer; }

    void noteMask(const RuleNode& node) {
        if (const Rule* denial = node.standing.denial)
            notice(PlanNotice::Kind::Masked, node.path, isRoutine(*denial),
                   hidesAgain() ? "is open for a moment if something outside the run replaces it"
                                : "stays hidden only while nothing outside the run replaces it");
    }

    void noteUnenforced(const RuleNode& node, Backing above) {
        if (above == Backing::Layered)
            return; // a cover hides what the host puts there, and nothing that the run puts there reaches the
                    // host
        for (const Rule* rule : node.rules) {
            if (rule->kind == RuleKind::Deny && above == Backing::Private && node.path != "/tmp")
                notice(PlanNotice::Kind::Unenforced, node.path, !isOperators(*rule),
                       "is the run's own, so its denial cannot be enforced");
            else if ((rule->kind == RuleKind::Deny && isHost(above)) ||
                     (rule->denies() && above == Backing::Writable))
                notice(
                    PlanNotice::Kind::Unenforced, node.path, isRoutine(*rule),
                    rule->kind == RuleKind::Deny && hidesAgain()
                        ? "does not exist, so it is open for a moment if it appears during the run"
                    : rule->placeholder == Placeholder::Withheld
                        ? "does not exist; where the gate cannot refuse it, one that a run makes is held back"
                        : "does not exist, so its denial cannot be enforced if it appears during the run");
        }
        for (const auto& [name, child] : node.children)
            noteUnenforced(child, above);
    }

    // A directory that is mounted whole shows whatever comes to lie in it.
    bool laterMatchIsOpen(const Rule& pattern) const {
        const std::string base = pattern.patternBase();
        if (tree_.judge(base, Access::Read).admitted() && !tree_.nearest(base).standing.isPrivate &&
            !tree_.nearest(base).split)
            return true;
        return std::ranges::any_of(plan_.mounts, [&](const Mount& mount) {
            return (mount.kind == MountKind::ReadOnly || mount.kind == MountKind::Writable ||
                    mount.kind == MountKind::Layered) &&
                   mount.file == FileKind::Directory && isWithin(mount.path, base) &&
                   pattern.mayMatchBeneath(mount.path);
        });
    }

    void noteLaterMatches() {
        constexpr std::size_t mostNamed = 4;
        std::vector<std::string> names;
        std::string first;
        for (const Rule& rule : policy_.rules()) {
            if (!rule.isPattern() || !laterMatchIsOpen(rule))
                continue;
            names.push_back(policy_.machine().abbreviate(rule.path));
            if (first.empty())
                first = rule.real;
        }
        if (names.size() > mostNamed) {
            const std::string others = counted(names.size() - mostNamed + 1, "other pattern");
            names.resize(mostNamed);
            names.back() = others;
        }
        if (!names.empty())
            plan_.notices.push_back(
                {PlanNotice::Kind::LaterMatches, first, false,
                 fmt::format("a file that appears or is replaced during the run is {}, even if it matches {}",
                             hidesAgain() ? "open for a moment" : "not refused", joinText(names, " or "))});
    }

    void noteIdleRule(const Rule& rule) {
        const bool routine = !isOperators(rule) && rule.reason != Reason::Toolchain;
        const bool writes = rule.kind == RuleKind::Write || rule.kind == RuleKind::CeilingWrite;
        if (rule.state == RuleState::Ignored)
            notice(PlanNotice::Kind::Other, rule.path, routine, "is not admitted: " + rule.whyIgnored);
        else if (rule.state == RuleState::Missing && !madeUp_.contains(rule.real) &&
                 (writes || (rule.widens() && !routine)))
            notice(PlanNotice::Kind::MatchesNothing, rule.real, routine,
                   "does not exist, so its grant matches nothing in this run");
    }

    const Policy& policy_;
    const RuleTree& tree_;
    MountPlan plan_;
    std::set<std::string> madeUp_;
    std::set<std::string> holdsMadeUp_; ///< admitted directories that are split for that reason alone
};

} // namespace

std::string_view nameOf(MountKind kind) {
    switch (kind) {
    case MountKind::ReadOnly:
        return "read";
    case MountKind::Writable:
        return "write";
    case MountKind::Layered:
        return "layer";
    case MountKind::Mask:
        return "mask";
    case MountKind::Split:
        return "split";
    case MountKind::Temporary:
        return "temporary";
    }
    return {};
}

MountPlan planMounts(const Policy& policy) {
    policy.requireEnforceable();
    return MountPlanner(policy).plan();
}

} // namespace grantscope
