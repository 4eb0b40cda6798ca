#include "engine/sandbox/launcher/fuse_server.h"

#include "engine/base/error.h"

#include <cstdlib>

namespace grantscope {

FuseServer::FuseServer(Descriptor device, const fuse_lowlevel_ops& operations, void* owner) {
    std::string name = "grantscope";
    char* argv = name.data();
    fuse_args arguments = FUSE_ARGS_INIT(1, &argv);
    session_ = fuse_session_new(&arguments, &operations, sizeof operations, owner);
    fuse_opt_free_args(&arguments);
    // With this name libfuse takes over a device that is mounted already.
    if (session_ == nullptr ||
        fuse_session_mount(session_, ("/dev/fd/" + std::to_string(device.release())).c_str()) != 0)
        throw Error("libfuse could not start");
}

FuseServer::~FuseServer() {
    std::free(buffer_.mem);
    fuse_session_destroy(session_);
}

bool FuseServer::serveOne() {
    const int size = fuse_session_receive_buf(session_, &buffer_);
    if (size > 0)
        fuse_session_process_buf(session_, &buffer_);
    return size > 0 || size == -EINTR || size == -EAGAIN;
}

} // namespace grantscope
