#include "engine/sandbox/launcher/skeleton_view.h"

#include "engine/base/paths.h"

#include <algorithm>
#include <unistd.h>

namespace grantscope {

SkeletonView::SkeletonView(const protocol::SkeletonLayout& layout) : user_(::geteuid()), group_(::getegid()) {
    add(layout);
}

void SkeletonView::add(const protocol::SkeletonLayout& layout) {
    denied_.insert(layout.denied.begin(), layout.denied.end());
    hidden_.insert(layout.hidden.begin(), layout.hidden.end());
    madeUp_.insert(layout.madeUp.begin(), layout.madeUp.end());
    for (const Listing& listing : layout.listings) {
        Listing& known = listings_[listing.path];
        known.whole = known.whole || listing.whole;
        if (!listing.names.empty())
            known.names = listing.names;
    }
    for (const PlannedLink& alias : layout.aliases) {
        aliases_.emplace(alias.path, alias.target);
        for (std::string parent = parentPath(alias.path); parent != "/"; parent = parentPath(parent))
            aliasParents_.insert(parent);
    }
}

int SkeletonView::describe(const std::string& path, struct stat& status) const {
    status = {};
    if (const auto alias = aliases_.find(path); alias != aliases_.end()) {
        status.st_mode = S_IFLNK | ACCESSPERMS;
        status.st_size = static_cast<off_t>(alias->second.size());
    } else if (path.starts_with("/dev/")) {
        return ENOENT; // our own mount lies there, and we would wait on ourselves
    } else if (::lstat(path.c_str(), &status) != 0) {
        if (!aliasParents_.contains(path) && !madeUp_.contains(path))
            return errno;
        status.st_mode = S_IFDIR | S_IRWXU;
    }
    // The kernel would open a pipe or a device by itself, unseen.
    if (S_ISFIFO(status.st_mode) || S_ISCHR(status.st_mode) || S_ISBLK(status.st_mode))
        status.st_mode = S_IFREG | (status.st_mode & ACCESSPERMS);
    // It would refuse writes to a node whose owner has no number in our user namespace, also unseen.
    status.st_uid = user_;
    status.st_gid = group_;
    status.st_nlink = std::max<nlink_t>(status.st_nlink, 1);
    return 0;
}

std::optional<std::string> SkeletonView::readLink(const std::string& path) const {
    if (const auto alias = aliases_.find(path); alias != aliases_.end())
        return alias->second;
    for (std::string above = path; above != "/"; above = parentPath(above))
        if (denied_.contains(above))
            return std::nullopt;
    return linkTarget(path);
}

SkeletonView::Entries SkeletonView::list(const std::string& path) const {
    const Listing& listing = listings_.at(path);
    std::map<std::string, FileKind> kinds;
    Entries entries;
    // A run sees no more of a directory than the operator can.
    for (const DirectoryEntry& entry : tryListDirectory(path).value_or(DirectoryEntries())) {
        if (!listing.whole && !std::ranges::binary_search(listing.names, entry.name))
            entries.narrowed = true;
        else if (!isHidden(joinPath(path, entry.name)))
            kinds.emplace(entry.name, entry.kind);
    }
    for (const std::string& name : listing.names) {
        if (aliases_.contains(joinPath(path, name)))
            kinds[name] = FileKind::Link;
        else if (aliasParents_.contains(joinPath(path, name)))
            kinds[name] = FileKind::Directory;
    }
    for (const auto& [name, kind] : kinds)
        entries.shown.push_back({name, kind});
    return entries;
}

} // namespace grantscope
