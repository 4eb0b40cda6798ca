#include "engine/sandbox/ask/live_grants.h"

#include "engine/base/paths.h"
#include "engine/policy/rules/caches.h"
#include "engine/sandbox/walls/wall.h"

#include <algorithm>

namespace grantscope {
namespace {

constexpr std::string_view liveSource = "this run";

void addDirectoriesAbove(const std::string& path, std::set<std::string>& directories) {
    for (std::string above = path; above != "/" && directories.insert(above = parentPath(above)).second;) {
    }
}

} // namespace

LiveGrants::LiveGrants(const PreparedRun& run)
    : policy_(run.policy), denied_(run.plan.mounts.denied.begin(), run.plan.mounts.denied.end()) {
    for (const Mount& mount : run.plan.mounts.mounts)
        if (mount.kind == MountKind::ReadOnly || mount.kind == MountKind::Writable)
            fixed_.emplace(mount.path, mount.kind);
    for (const Graft& graft : run.plan.grafts)
        addDirectoriesAbove(graft.target, crowded_);
}

void LiveGrants::grant(const std::vector<std::string>& paths, Access access, Change& change) {
    PolicyInputs inputs = policy_->inputs();
    Layer& layer = inputs.layers.emplace_back(Layer{.source = std::string(liveSource)});
    for (const std::string& path : paths) {
        if (realPath(path) != path)
            throw Error(path + " has become a link since you were asked");
        layer.entries.push_back({access == Access::Read ? RootList::Read : RootList::Write, path});
    }
    auto wider = std::make_shared<const Policy>(std::move(inputs));
    const MountPlan plan = wallOf(WallKind::Skeleton).plan(*wider);
    policy_ = std::move(wider);

    for (const Mount& mount : plan.mounts)
        addDirectoriesAbove(mount.path, crowded_);
    for (const std::string& path : plan.denied)
        if (denied_.insert(path).second)
            change.layout.denied.push_back(path);
    for (const Listing& listing : plan.listings)
        if (std::ranges::any_of(paths, [&](const std::string& path) { return isWithin(path, listing.path); }))
            change.layout.listings.push_back(listing);
    for (const std::string& path : paths) {
        granted_.push_back(path);
        mountAdmitted(path, change);
    }
}

void LiveGrants::allowHost(const std::string& entry) {
    PolicyInputs inputs = policy_->inputs();
    inputs.layers.emplace_back(Layer{.source = std::string(liveSource)}).add({RootList::AllowHost, entry});
    policy_ = std::make_shared<const Policy>(std::move(inputs));
}

Mount LiveGrants::mountOf(const std::string& path) const {
    const MountKind writing = policy_->isLayered(path) ? MountKind::Layered : MountKind::Writable;
    return {policy_->judgeReal(path, Access::Write).admitted() ? writing : MountKind::ReadOnly, path,
            fileKind(path)};
}

void LiveGrants::mountAdmitted(const std::string& path, Change& change) {
    const Mount mount = mountOf(path);
    const bool isThere =
        mount.file != FileKind::Absent && mount.file != FileKind::Unknown && mount.file != FileKind::Link;
    const Ruling ruling = policy_->judgeReal(path, Access::Read);
    const auto fixed = fixed_.find(path);
    const bool isServed =
        fixed != fixed_.end() && (fixed->second == MountKind::Writable || mount.kind == MountKind::ReadOnly);
    // The first plan has mounted every layer, since no grant adds one.
    if (!isThere || isServed || mount.kind == MountKind::Layered || !ruling.admitted() ||
        policy_->isPrivate(path))
        return;
    if (!crowded_.contains(path) && isWhollyReadable(*policy_, path)) {
        const auto [known, added] = attached_.emplace(path, mount.kind);
        if (added || std::exchange(known->second, mount.kind) != mount.kind)
            change.attach.mounts.push_back(mount);
    } else if (mount.file == FileKind::Directory) {
        change.layout.listings.push_back({path, true});
        // Entries that cannot be listed get no mount, and so stay refused.
        for (const DirectoryEntry& entry : tryListDirectory(path).value_or(DirectoryEntries()))
            mountAdmitted(joinPath(path, entry.name), change);
    }
}

bool LiveGrants::admits(const std::string& path, Access access) const {
    return std::ranges::any_of(granted_, [&path](const std::string& root) { return isWithin(path, root); }) &&
           policy_->judgeReal(path, access).admitted();
}

std::optional<std::string> LiveGrants::coverOf(const std::string& path) const {
    for (std::string above = path; above != "/"; above = parentPath(above))
        if (attached_.contains(above))
            return above;
    return std::nullopt;
}

bool LiveGrants::reach(const std::string& path, Access access, Change& change) {
    if (!coverOf(path))
        mountAdmitted(path, change); // it may have appeared since the grant
    const std::optional<std::string> cover = coverOf(access == Access::Entry ? parentPath(path) : path);
    // A process that was inside the directory before it was covered is still in the skeleton.
    const std::vector<std::string_view> names = pathComponents(path);
    std::string entry = cover.value_or(path);
    for (std::size_t depth = pathComponents(entry).size(); depth < names.size(); ++depth) {
        entry = joinPath(entry, names[depth]);
        if (!crowded_.contains(entry) && !policy_->isLayered(entry) && isWhollyReadable(*policy_, entry))
            change.attach.beneathCovers.push_back(mountOf(entry));
    }
    return cover.has_value();
}

} // namespace grantscope
