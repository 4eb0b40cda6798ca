#pragma once

#include "engine/sandbox/launcher/fuse_server.h"
#include "engine/sandbox/launcher/holds.h"
#include "engine/sandbox/launcher/skeleton_view.h"

#include <cstdint>
#include <unordered_map>

namespace grantscope {

/// The FUSE file system beneath a run's mounts. Only what is not admitted reaches it, and it refuses that.
class Skeleton {
public:
    Skeleton(Descriptor device, const protocol::Launch& order, const LauncherChannel& supervisor);
    Skeleton(const Skeleton&) = delete;
    Skeleton& operator=(const Skeleton&) = delete;
    ~Skeleton() = default;

    /// Answers one request. False once the file system is gone.
    bool serveOne() { return server_.serveOne(); }

    void obey(const protocol::ToLauncher& message);
    Holds& holds() { return holds_; }

private:
    struct Node {
        std::string path;
        std::uint64_t lookups = 0;
    };

    static fuse_lowlevel_ops operations();
    static Skeleton& of(fuse_req_t request);

    std::string pathOf(fuse_ino_t node, const char* name = "") const;
    void report(fuse_req_t request, Operation operation, int error, const std::string& path);
    void refuse(fuse_req_t request, Operation operation, fuse_ino_t node, const char* name = "");

    void hold(fuse_req_t request, Operation operation, const std::string& path, Holds::Finish finish);
    /// These two refuse, unless the run asks first and the answer is to admit.
    void refuseUse(fuse_req_t request, Operation operation, fuse_ino_t node);
    void refuseEntry(fuse_req_t request, Operation operation, fuse_ino_t parent, const char* name,
                     bool makesFile = false);

    void answerLookUp(fuse_req_t request, const std::string& path);
    void lookUp(fuse_req_t request, fuse_ino_t parent, const char* name);
    void forget(fuse_ino_t node, std::uint64_t lookups);
    void getAttributes(fuse_req_t request, fuse_ino_t node);
    void readLink(fuse_req_t request, fuse_ino_t node);
    void testAccess(fuse_req_t request, fuse_ino_t node, int mask);
    void openDirectory(fuse_req_t request, fuse_ino_t node);
    void readDirectory(fuse_req_t request, fuse_ino_t node, std::size_t size, off_t offset,
                       std::uint64_t handle);

    SkeletonView view_;
    Reporter reporter_;
    Holds holds_;
    // A node keeps its number while the kernel knows it. With a new one, the mounts beneath would be
    // detached.
    std::unordered_map<fuse_ino_t, Node> nodes_;
    std::unordered_map<std::string, fuse_ino_t> numbers_;
    std::unordered_map<std::uint64_t, std::vector<DirectoryEntry>> openListings_;
    std::uint64_t lastNumber_ = FUSE_ROOT_ID;
    FuseServer server_;
};

} // namespace grantscope
