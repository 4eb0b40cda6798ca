#include "engine/sandbox/launcher/gate.h"

#include <climits>
#include <fcntl.h>
#include <sys/statvfs.h>

// The gate's answer to each request of the kernel's.
namespace grantscope {
namespace {

void answerCall(fuse_req_t request, int result) {
    fuse_reply_err(request, result < 0 ? errno : 0);
}

int handleOf(const fuse_file_info* file) {
    return static_cast<int>(file->fh);
}

} // namespace

fuse_lowlevel_ops Gate::operations() {
    fuse_lowlevel_ops table{};
    table.init = [](void* /*self*/, fuse_conn_info* connection) {
        connection->want = connection->capable & (FUSE_CAP_ATOMIC_O_TRUNC | FUSE_CAP_AUTO_INVAL_DATA |
                                                  FUSE_CAP_POSIX_LOCKS | FUSE_CAP_FLOCK_LOCKS);
    };
    table.lookup = [](fuse_req_t r, fuse_ino_t parent, const char* name) {
        of(r).answerEntry(r, parent, name);
    };
    table.forget = [](fuse_req_t r, fuse_ino_t node, std::uint64_t lookups) {
        of(r).forget(node, lookups);
        fuse_reply_none(r);
    };
    table.getattr = [](fuse_req_t r, fuse_ino_t node, auto...) { of(r).answerAttributes(r, node); };
    table.setattr = [](fuse_req_t r, fuse_ino_t node, struct stat* wanted, int which, fuse_file_info* file) {
        of(r).setAttributes(r, node, *wanted, which, file);
    };
    table.access = [](fuse_req_t r, fuse_ino_t node, int mask) {
        if ((mask & (R_OK | W_OK)) == 0 ||
            of(r).admitsUse(r, (mask & W_OK) != 0 ? Operation::TestWrite : Operation::TestRead, node))
            answerCall(r, ::faccessat(AT_FDCWD, of(r).openablePath(node).c_str(), mask, AT_EACCESS));
    };
    table.readlink = [](fuse_req_t r, fuse_ino_t node) {
        std::string target(PATH_MAX, '\0');
        if (of(r).admitsUse(r, Operation::Read, node))
            ::readlinkat(of(r).descriptorOf(node), "", target.data(), target.size() - 1) < 0
                ? fuse_reply_err(r, errno)
                : fuse_reply_readlink(r, target.c_str());
    };
    table.statfs = [](fuse_req_t r, fuse_ino_t node) {
        struct statvfs space {};
        ::fstatvfs(of(r).descriptorOf(node), &space) != 0 ? fuse_reply_err(r, errno)
                                                          : fuse_reply_statfs(r, &space);
    };
    addEntryOperations(table);
    addFileOperations(table);
    return table;
}

void Gate::addEntryOperations(fuse_lowlevel_ops& table) {
    table.create = [](fuse_req_t r, fuse_ino_t parent, const char* name, mode_t mode, fuse_file_info* file) {
        of(r).create(r, parent, name, mode, *file);
    };
    table.mknod = [](fuse_req_t r, fuse_ino_t parent, const char* name, mode_t mode, dev_t /*device*/) {
        if (Gate& gate = of(r); gate.admitsEntry(r, Operation::Create, parent, name))
            gate.answerMade(r, ::mknodat(gate.descriptorOf(parent), name, mode, 0), parent, name);
    };
    table.mkdir = [](fuse_req_t r, fuse_ino_t parent, const char* name, mode_t mode) {
        if (Gate& gate = of(r); gate.admitsEntry(r, Operation::Create, parent, name))
            gate.answerMade(r, ::mkdirat(gate.descriptorOf(parent), name, mode), parent, name);
    };
    table.symlink = [](fuse_req_t r, const char* target, fuse_ino_t parent, const char* name) {
        if (Gate& gate = of(r); gate.admitsEntry(r, Operation::Create, parent, name))
            gate.answerMade(r, ::symlinkat(target, gate.descriptorOf(parent), name), parent, name);
    };
    table.link = [](fuse_req_t r, fuse_ino_t node, fuse_ino_t parent, const char* name) {
        if (Gate& gate = of(r);
            gate.admitsUse(r, Operation::Write, node) && gate.admitsEntry(r, Operation::Create, parent, name))
            gate.answerMade(r,
                            ::linkat(AT_FDCWD, gate.openablePath(node).c_str(), gate.descriptorOf(parent),
                                     name, AT_SYMLINK_FOLLOW),
                            parent, name);
    };
    table.unlink = [](fuse_req_t r, fuse_ino_t parent, const char* name) {
        if (of(r).admitsEntry(r, Operation::Remove, parent, name))
            answerCall(r, ::unlinkat(of(r).descriptorOf(parent), name, 0));
    };
    table.rmdir = [](fuse_req_t r, fuse_ino_t parent, const char* name) {
        if (of(r).admitsEntry(r, Operation::Remove, parent, name))
            answerCall(r, ::unlinkat(of(r).descriptorOf(parent), name, AT_REMOVEDIR));
    };
    table.rename = [](fuse_req_t r, fuse_ino_t parent, const char* name, fuse_ino_t newParent,
                      const char* newName, unsigned flags) {
        Gate& gate = of(r);
        const std::string from = gate.pathOf(parent, name);
        if (flags == 0 && gate.divertsHooksPath(from, gate.pathOf(newParent, newName)))
            return answerCall(r, 0);
        if (!gate.admits(r, gate.rules_.mayWrite(from), Operation::Rename, from) ||
            !gate.admitsEntry(r, Operation::Rename, parent, name) ||
            !gate.admitsEntry(r, Operation::Rename, newParent, newName))
            return;
        const int result =
            ::renameat2(gate.descriptorOf(parent), name, gate.descriptorOf(newParent), newName, flags);
        answerCall(r, result);
        if (result == 0)
            gate.rules_.noteMadeByRun(gate.pathOf(newParent, newName));
    };
}

void Gate::addFileOperations(fuse_lowlevel_ops& table) {
    table.open = [](fuse_req_t r, fuse_ino_t node, fuse_file_info* file) { of(r).open(r, node, *file); };
    // Tools open a directory just to walk through it, so only reading one is refused.
    table.opendir = [](fuse_req_t r, fuse_ino_t node, fuse_file_info* file) {
        const int error = of(r).openHandle(
            node, Descriptor(::open(of(r).openablePath(node).c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)),
            *file);
        error != 0 ? fuse_reply_err(r, error) : fuse_reply_open(r, file);
    };
    table.readdir = [](fuse_req_t r, fuse_ino_t node, std::size_t size, off_t offset, fuse_file_info* file) {
        of(r).readDirectory(r, node, size, offset, handleOf(file));
    };
    table.read = [](fuse_req_t r, fuse_ino_t /*node*/, std::size_t size, off_t offset, fuse_file_info* file) {
        std::string bytes(size, '\0');
        const ssize_t length = ::pread(handleOf(file), bytes.data(), size, offset);
        length < 0 ? fuse_reply_err(r, errno)
                   : fuse_reply_buf(r, bytes.data(), static_cast<std::size_t>(length));
    };
    // Judged again, since a program outside may have renamed the open file to a refused name.
    table.write = [](fuse_req_t r, fuse_ino_t node, const char* bytes, std::size_t size, off_t offset,
                     fuse_file_info* file) {
        if (!of(r).admitsUse(r, Operation::Write, node))
            return;
        const ssize_t length = ::pwrite(handleOf(file), bytes, size, offset);
        length < 0 ? fuse_reply_err(r, errno) : fuse_reply_write(r, static_cast<std::size_t>(length));
    };
    table.fsync = table.fsyncdir = [](fuse_req_t r, fuse_ino_t /*node*/, int onlyData, fuse_file_info* file) {
        answerCall(r, onlyData != 0 ? ::fdatasync(handleOf(file)) : ::fsync(handleOf(file)));
    };
    table.flush = [](fuse_req_t r, fuse_ino_t node, fuse_file_info* file) {
        of(r).locks_.release(node, file->lock_owner);
        fuse_reply_err(r, 0);
    };
    table.release = table.releasedir = [](fuse_req_t r, fuse_ino_t node, fuse_file_info* file) {
        ::close(handleOf(file));
        Gate& gate = of(r);
        if (const auto found = gate.nodes_.find(node);
            found == gate.nodes_.end() || --found->second.opens == 0)
            gate.locks_.releaseAll(node);
        fuse_reply_err(r, 0);
    };
    table.getlk = [](fuse_req_t r, fuse_ino_t node, fuse_file_info* file, struct flock* lock) {
        of(r).locks_.test(r, node, of(r).openablePath(node), file->lock_owner, *lock);
    };
    table.setlk = [](fuse_req_t r, fuse_ino_t node, fuse_file_info* file, struct flock* lock, int waits) {
        of(r).locks_.set(r, node, of(r).openablePath(node), file->lock_owner, *lock, waits != 0);
    };
    table.flock = [](fuse_req_t r, fuse_ino_t /*node*/, fuse_file_info* file, int operation) {
        of(r).locks_.setWhole(r, handleOf(file), operation);
    };
}

} // namespace grantscope
