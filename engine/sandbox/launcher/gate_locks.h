#pragma once

#include "engine/base/descriptor.h"

#include <cstdint>
#include <functional>
#include <fuse_lowlevel.h>
#include <map>
#include <string>
#include <vector>

namespace grantscope {

/// Takes a run's file locks on the real files, so that they count for programs outside the run too.
class GateLocks {
public:
    /// `file` is a path by which the node can be opened.
    void test(fuse_req_t request, fuse_ino_t node, const std::string& file, std::uint64_t owner,
              struct flock lock);
    void set(fuse_req_t request, fuse_ino_t node, const std::string& file, std::uint64_t owner,
             struct flock lock, bool waits);
    void setWhole(fuse_req_t request, int handle, int operation);
    void release(fuse_ino_t node, std::uint64_t owner) { owners_.erase({node, owner}); }

    /// Memory that is mapped through FUSE is not shared with the real file's, which would corrupt an SQLite
    /// database in use on both sides. So while a run has a `-shm` file open, no program outside can lock it.
    /// False if one already has.
    bool claimSharedMemory(fuse_ino_t node, const std::string& file);
    /// Once the run has closed the file everywhere.
    void releaseAll(fuse_ino_t node);

    bool hasWaiters() const { return !waiters_.empty(); }
    void retryWaiters();

private:
    struct Claim {
        Descriptor real;
        Descriptor standIn; ///< on which the run's processes lock each other out
    };

    int descriptorFor(fuse_ino_t node, const std::string& file, std::uint64_t owner);
    void attempt(fuse_req_t request, bool waits, std::function<int()> call);

    std::map<std::pair<fuse_ino_t, std::uint64_t>, Descriptor> owners_;
    std::map<fuse_ino_t, Claim> claims_;
    std::vector<std::pair<fuse_req_t, std::function<int()>>> waiters_;
};

} // namespace grantscope
