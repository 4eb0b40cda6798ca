#include "engine/sandbox/init/sockets.h"

#include "engine/base/error.h"

#include <cerrno>
#include <fcntl.h>
#include <sys/socket.h>

namespace grantscope {

protocol::SocketsOpened openSockets(const protocol::OpenSockets& order) {
    protocol::SocketsOpened opened{.processes = Descriptor(::open("/proc", O_PATH | O_CLOEXEC))};
    if (!opened.processes)
        throwSystemError("cannot open /proc");
    for (std::size_t index = 0; index < order.families.size(); ++index) {
        Descriptor socket(::socket(order.families[index], SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
        if (socket)
            opened.sockets.push_back({static_cast<int>(index), std::move(socket)});
        else if (errno != EAFNOSUPPORT)
            throwSystemError("socket");
    }
    return opened;
}

} // namespace grantscope
