#include "engine/sandbox/launcher/gate_locks.h"

#include <cerrno>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>

namespace grantscope {

// Each owner gets an open file of its own, since the kernel would take all locks of our process for one's.
int GateLocks::descriptorFor(fuse_ino_t node, const std::string& file, std::uint64_t owner) {
    Descriptor& opened = owners_[{node, owner}];
    const auto claim = claims_.find(node);
    const std::string path =
        claim != claims_.end() ? "/proc/self/fd/" + std::to_string(claim->second.standIn.get()) : file;
    for (const int access : {O_RDWR, O_RDONLY, O_WRONLY})
        if (!opened)
            opened = Descriptor(::open(path.c_str(), access | O_CLOEXEC));
    return opened.get();
}

void GateLocks::test(fuse_req_t request, fuse_ino_t node, const std::string& file, std::uint64_t owner,
                     struct flock lock) {
    lock.l_pid = 0;
    if (::fcntl(descriptorFor(node, file, owner), F_OFD_GETLK, &lock) != 0) {
        fuse_reply_err(request, errno);
        return;
    }
    lock.l_pid = 0;
    fuse_reply_lock(request, &lock);
}

void GateLocks::set(fuse_req_t request, fuse_ino_t node, const std::string& file, std::uint64_t owner,
                    struct flock lock, bool waits) {
    lock.l_pid = 0;
    attempt(request, waits,
            [=, this] { return ::fcntl(descriptorFor(node, file, owner), F_OFD_SETLK, &lock); });
}

void GateLocks::setWhole(fuse_req_t request, int handle, int operation) {
    attempt(request, (operation & LOCK_NB) == 0, [=] { return ::flock(handle, operation | LOCK_NB); });
}

void GateLocks::attempt(fuse_req_t request, bool waits, std::function<int()> call) {
    const int error = call() == 0 ? 0 : errno;
    if (error != EAGAIN || !waits)
        fuse_reply_err(request, error);
    else if (fuse_req_interrupted(request) != 0)
        fuse_reply_err(request, EINTR);
    else
        waiters_.emplace_back(request, std::move(call));
}

void GateLocks::retryWaiters() {
    for (auto& [request, call] : std::exchange(waiters_, {}))
        attempt(request, true, std::move(call));
}

void GateLocks::releaseAll(fuse_ino_t node) {
    claims_.erase(node);
    owners_.erase(owners_.lower_bound({node, 0}), owners_.lower_bound({node + 1, 0}));
}

bool GateLocks::claimSharedMemory(fuse_ino_t node, const std::string& file) {
    if (claims_.contains(node))
        return true;
    Claim claim{Descriptor(::open(file.c_str(), O_RDWR | O_CLOEXEC)),
                Descriptor(::memfd_create("locks", MFD_CLOEXEC))};
    const struct flock whole { .l_type = F_WRLCK };
    if (!claim.standIn || ::fcntl(claim.real.get(), F_OFD_SETLK, &whole) != 0)
        return false;
    claims_.emplace(node, std::move(claim));
    return true;
}

} // namespace grantscope
