#include "engine/sandbox/launcher/skeleton.h"

#include "engine/base/paths.h"

namespace grantscope {
namespace {

// Every path walk starts in the skeleton, so its directories and links must stay in the kernel's cache.
constexpr double cacheSeconds = 365.0 * 24 * 60 * 60;

Operation operationOfOpen(int flags) {
    constexpr int forExecution = 0x20; // the kernel's __FMODE_EXEC
    if ((flags & O_ACCMODE) != O_RDONLY || (flags & O_TRUNC) != 0)
        return Operation::Write;
    return (flags & forExecution) != 0 ? Operation::Execute : Operation::Read;
}

} // namespace

Skeleton::Skeleton(Descriptor device, const protocol::Launch& order, const LauncherChannel& supervisor)
    : view_(order.layout), reporter_(order.reportsAttempts ? &supervisor : nullptr),
      holds_(supervisor, order.holdsRefusals), server_(std::move(device), operations(), this) {
    nodes_[FUSE_ROOT_ID] = {"/", 1};
}

Skeleton& Skeleton::of(fuse_req_t request) {
    return *static_cast<Skeleton*>(fuse_req_userdata(request));
}

fuse_lowlevel_ops Skeleton::operations() {
    fuse_lowlevel_ops table{};
    table.init = [](void* /*self*/, fuse_conn_info* connection) {
        connection->want = connection->capable &
                           (FUSE_CAP_CACHE_SYMLINKS | FUSE_CAP_ATOMIC_O_TRUNC | FUSE_CAP_PARALLEL_DIROPS);
    };
    table.lookup = [](fuse_req_t r, fuse_ino_t parent, const char* name) { of(r).lookUp(r, parent, name); };
    table.forget = [](fuse_req_t r, fuse_ino_t node, std::uint64_t lookups) {
        of(r).forget(node, lookups);
        fuse_reply_none(r);
    };
    table.getattr = [](fuse_req_t r, fuse_ino_t node, auto...) { of(r).getAttributes(r, node); };
    table.readlink = [](fuse_req_t r, fuse_ino_t node) { of(r).readLink(r, node); };
    table.access = [](fuse_req_t r, fuse_ino_t node, int mask) { of(r).testAccess(r, node, mask); };
    table.opendir = [](fuse_req_t r, fuse_ino_t node, auto...) { of(r).openDirectory(r, node); };
    table.readdir = [](fuse_req_t r, fuse_ino_t node, std::size_t size, off_t offset, fuse_file_info* file) {
        of(r).readDirectory(r, node, size, offset, file->fh);
    };
    table.releasedir = [](fuse_req_t r, fuse_ino_t /*node*/, fuse_file_info* file) {
        of(r).openListings_.erase(file->fh);
        fuse_reply_err(r, 0);
    };
    table.open = [](fuse_req_t r, fuse_ino_t node, fuse_file_info* file) {
        of(r).refuseUse(r, operationOfOpen(file->flags), node);
    };

    // These hold the lock of the very file that would be mounted, so they cannot wait for an answer.
    const auto refuseChange = [](fuse_req_t r, fuse_ino_t node, auto...) {
        of(r).refuse(r, Operation::Write, node);
    };
    table.setattr = refuseChange;
    table.setxattr = refuseChange;
    table.removexattr = refuseChange;
    const auto refuseFile = [](fuse_req_t r, fuse_ino_t parent, const char* name, auto...) {
        of(r).refuseEntry(r, Operation::Create, parent, name, true);
    };
    table.create = refuseFile;
    table.mknod = refuseFile;
    table.mkdir = [](fuse_req_t r, fuse_ino_t parent, const char* name, auto...) {
        of(r).refuseEntry(r, Operation::Create, parent, name);
    };
    table.symlink = [](fuse_req_t r, const char* /*target*/, fuse_ino_t parent, const char* name) {
        of(r).refuseEntry(r, Operation::Create, parent, name, true);
    };
    table.link = [](fuse_req_t r, fuse_ino_t /*node*/, fuse_ino_t parent, const char* name) {
        of(r).refuseEntry(r, Operation::Create, parent, name, true);
    };
    table.unlink = table.rmdir = [](fuse_req_t r, fuse_ino_t parent, const char* name) {
        of(r).refuseEntry(r, Operation::Remove, parent, name);
    };
    table.rename = [](fuse_req_t r, fuse_ino_t parent, const char* name, auto...) {
        of(r).refuseEntry(r, Operation::Rename, parent, name);
    };
    return table;
}

std::string Skeleton::pathOf(fuse_ino_t node, const char* name) const {
    return joinPath(nodes_.at(node).path, name);
}

void Skeleton::report(fuse_req_t request, Operation operation, int error, const std::string& path) {
    reporter_.report(fuse_req_ctx(request)->pid, operation, error, path);
}

void Skeleton::refuse(fuse_req_t request, Operation operation, fuse_ino_t node, const char* name) {
    report(request, operation, EACCES, pathOf(node, name));
    fuse_reply_err(request, EACCES);
}

void Skeleton::obey(const protocol::ToLauncher& message) {
    if (const auto* release = std::get_if<protocol::Release>(&message))
        holds_.release(release->id, release->admitted);
    else if (const auto* widen = std::get_if<protocol::Widen>(&message))
        view_.add(widen->layout);
}

void Skeleton::hold(fuse_req_t request, Operation operation, const std::string& path, Holds::Finish finish) {
    const pid_t thread = fuse_req_ctx(request)->pid;
    holds_.add(thread, reporter_.describe(thread, operation, EACCES, path), std::move(finish));
}

void Skeleton::refuseUse(fuse_req_t request, Operation operation, fuse_ino_t node) {
    if (!holds_.hasRoom())
        return refuse(request, operation, node);
    hold(request, operation, pathOf(node), [this, request, operation, node](bool admitted) {
        if (admitted)
            fuse_reply_err(request, ESTALE); // the kernel walks the path again, and finds the new mount
        else
            refuse(request, operation, node);
    });
}

void Skeleton::refuseEntry(fuse_req_t request, Operation operation, fuse_ino_t parent, const char* name,
                           bool makesFile) {
    const pid_t thread = fuse_req_ctx(request)->pid;
    const std::string path = pathOf(parent, name);
    const bool turnsBack = holds_.turnsBack(thread, operation, path);
    if (!turnsBack)
        reporter_.report(thread, operation, EACCES, path, makesFile);
    fuse_reply_err(request, turnsBack ? ESTALE : EACCES);
}

void Skeleton::lookUp(fuse_req_t request, fuse_ino_t parent, const char* name) {
    const std::string path = pathOf(parent, name);
    if (const auto change = holds_.awaitsLookup(fuse_req_ctx(request)->pid, path))
        hold(request, change->first, change->second,
             [this, request, path](bool /*admitted*/) { answerLookUp(request, path); });
    else
        answerLookUp(request, path);
}

void Skeleton::answerLookUp(fuse_req_t request, const std::string& path) {
    fuse_entry_param entry{.attr_timeout = cacheSeconds, .entry_timeout = cacheSeconds};
    const int error = view_.describe(path, entry.attr);
    if (error != 0 || view_.isHidden(path)) {
        // An error is never cached, so each attempt is counted and a file that appears later is noticed.
        report(request, error != 0 ? Operation::Lookup : Operation::Read, error != 0 ? error : ENOENT, path);
        fuse_reply_err(request, error != 0 ? error : ENOENT);
        return;
    }
    const auto [number, added] = numbers_.emplace(path, lastNumber_ + 1);
    if (added)
        nodes_[++lastNumber_].path = path;
    ++nodes_[number->second].lookups;
    entry.attr.st_ino = entry.ino = number->second;
    fuse_reply_entry(request, &entry);
}

void Skeleton::forget(fuse_ino_t node, std::uint64_t lookups) {
    const auto found = nodes_.find(node);
    if (node == FUSE_ROOT_ID || found == nodes_.end() || (found->second.lookups -= lookups) > 0)
        return;
    numbers_.erase(found->second.path);
    nodes_.erase(found);
}

void Skeleton::getAttributes(fuse_req_t request, fuse_ino_t node) {
    struct stat status {};
    const int error = view_.describe(pathOf(node), status);
    status.st_ino = node;
    error != 0 ? fuse_reply_err(request, error) : fuse_reply_attr(request, &status, cacheSeconds);
}

void Skeleton::readLink(fuse_req_t request, fuse_ino_t node) {
    if (const std::optional<std::string> target = view_.readLink(pathOf(node)))
        fuse_reply_readlink(request, target->c_str());
    else
        refuse(request, Operation::Read, node);
}

void Skeleton::testAccess(fuse_req_t request, fuse_ino_t node, int mask) {
    const std::string path = pathOf(node);
    if ((mask & W_OK) != 0)
        return refuseUse(request, Operation::TestWrite, node);
    const bool passesThrough = mask == X_OK && fileKind(path) == FileKind::Directory;
    if (mask != F_OK && !passesThrough && !view_.mayList(path))
        return refuseUse(request, Operation::TestRead, node);
    fuse_reply_err(request, 0);
}

// Tools open a directory just to walk through it, so only reading one is refused.
void Skeleton::openDirectory(fuse_req_t request, fuse_ino_t node) {
    const auto open = [this, request](bool nowMounted) {
        fuse_file_info file{};
        file.fh = ++lastNumber_;
        nowMounted ? fuse_reply_err(request, ESTALE) : fuse_reply_open(request, &file);
    };
    // A walk that began before its grant leaves the skeleton here, or each file beneath would need a mount.
    const std::string path = pathOf(node);
    if (holds_.hasRoom() && !view_.mayList(path) && view_.listsWhole(parentPath(path)))
        hold(request, Operation::Read, path, open);
    else
        open(false);
}

void Skeleton::readDirectory(fuse_req_t request, fuse_ino_t node, std::size_t size, off_t offset,
                             std::uint64_t handle) {
    const std::string path = pathOf(node);
    if (!view_.mayList(path) && holds_.hasRoom())
        return hold(request, Operation::List, path, [=, this](bool /*admitted*/) {
            view_.mayList(path) ? readDirectory(request, node, size, offset, handle)
                                : refuse(request, Operation::List, node);
        });
    if (!view_.mayList(path))
        return refuse(request, Operation::List, node);
    std::vector<DirectoryEntry>& entries = openListings_[handle];
    if (offset == 0) {
        SkeletonView::Entries listed = view_.list(path);
        if (listed.narrowed)
            report(request, Operation::List, 0, path);
        entries = std::move(listed.shown);
        entries.insert(entries.begin(), {{".", FileKind::Directory}, {"..", FileKind::Directory}});
    }

    std::string reply(size, '\0');
    std::size_t used = 0;
    for (auto next = static_cast<std::size_t>(offset); next < entries.size(); ++next) {
        const DirectoryEntry& entry = entries[next];
        struct stat status {};
        status.st_ino = ~ino_t{0} >> 32U; // FUSE's word for an unknown number
        status.st_mode = entry.kind == FileKind::Directory ? S_IFDIR
                         : entry.kind == FileKind::Link    ? S_IFLNK
                                                           : S_IFREG;
        const std::size_t needed =
            fuse_add_direntry(request, reply.data() + used, size - used, entry.name.c_str(), &status,
                              static_cast<off_t>(next + 1));
        if (needed > size - used)
            break;
        used += needed;
    }
    fuse_reply_buf(request, reply.data(), used);
}

} // namespace grantscope
