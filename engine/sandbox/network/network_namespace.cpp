#include "engine/sandbox/network/network_namespace.h"

#include "engine/base/error.h"
#include "engine/sandbox/network/signals_blocked.h"

#include <array>
#include <cerrno>
#include <fcntl.h>
#include <linux/nsfs.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/wait.h>

namespace grantscope {
namespace {

struct SocketErrand {
    int owner = -1;
    int network = -1;
    const SocketKind* kinds = nullptr;
    int* sockets = nullptr;
    std::size_t count = 0;
    int error = 0;
};

// It runs on a borrowed stack in our memory, so it makes system calls and nothing else.
[[gnu::no_sanitize_address]] int makeSocketsInside(void* given) {
    SocketErrand& errand = *static_cast<SocketErrand*>(given);
    if (::setns(errand.owner, CLONE_NEWUSER) != 0 || ::setns(errand.network, CLONE_NEWNET) != 0) {
        errand.error = errno;
        return 0;
    }
    for (std::size_t i = 0; i < errand.count; ++i) {
        const SocketKind& kind = errand.kinds[i];
        errand.sockets[i] = ::socket(kind.family, kind.type | SOCK_NONBLOCK | SOCK_CLOEXEC, kind.protocol);
        if (errand.sockets[i] < 0)
            errand.error = errno;
    }
    return 0;
}

} // namespace

NetworkNamespace::NetworkNamespace(int processes)
    : network_(::openat(processes, "1/ns/net", O_RDONLY | O_CLOEXEC)) {
    if (network_)
        owner_ = Descriptor(::ioctl(network_.get(), NS_GET_USERNS));
    if (!owner_)
        throwSystemError("cannot open the run's network namespace");
}

// A process with threads cannot enter a user namespace. So a child does, which shares our memory and our
// table of descriptors, and lives for some microseconds. A socket stays in the namespace in which it was
// made.
std::vector<Descriptor> NetworkNamespace::makeSockets(const std::vector<SocketKind>& kinds) const {
    std::vector<int> numbers(kinds.size(), -1);
    SocketErrand errand{owner_.get(), network_.get(), kinds.data(), numbers.data(), kinds.size()};
    {
        alignas(16) std::array<char, std::size_t{64} << 10U> stack;
        const SignalsBlocked blocked;
        const pid_t child = ::clone(makeSocketsInside, stack.data() + stack.size(),
                                    CLONE_VM | CLONE_VFORK | CLONE_FILES, &errand);
        if (child < 0)
            errand.error = errno;
        else
            ::waitpid(child, nullptr, __WALL);
    }
    std::vector<Descriptor> sockets(numbers.begin(), numbers.end());
    errno = errand.error;
    return sockets;
}

Descriptor NetworkNamespace::makeStreamSocket(int family) const {
    return std::move(makeSockets({{family}}).front());
}

} // namespace grantscope
