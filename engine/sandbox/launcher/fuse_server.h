#pragma once

#include "engine/base/descriptor.h"

#include <fuse_lowlevel.h>

namespace grantscope {

/// libfuse on a device that is mounted already. Destroying it fails every later access to the file system.
class FuseServer {
public:
    /// `owner` is each request's user data.
    FuseServer(Descriptor device, const fuse_lowlevel_ops& operations, void* owner);
    FuseServer(const FuseServer&) = delete;
    FuseServer& operator=(const FuseServer&) = delete;
    ~FuseServer();

    /// Answers one request. False once the file system is gone.
    bool serveOne();

private:
    fuse_session* session_ = nullptr;
    fuse_buf buffer_{};
};

} // namespace grantscope
