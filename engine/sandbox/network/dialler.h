#pragma once

#include "engine/base/descriptor.h"
#include "engine/sandbox/network/patience.h"

#include <netinet/in.h>
#include <vector>

namespace grantscope {

/// All that the proxy asks of the network outside. Tests put a stand-in here. Many threads call it at once.
class Dialler {
public:
    Dialler() = default;
    Dialler(const Dialler&) = delete;
    Dialler& operator=(const Dialler&) = delete;
    virtual ~Dialler() = default;

    /// The addresses of a name, best first. Throws Error if it has none.
    virtual std::vector<std::string> resolve(const std::string& name, const Patience& patience) const;

    /// Whether one of this machine's interfaces has the address.
    virtual bool isOwnAddress(const std::string& address) const;

    /// A socket that does not block, connected to the first of the addresses to answer. Throws Error.
    virtual Descriptor dial(const std::vector<std::string>& addresses, int port,
                            const Patience& patience) const;

    /// It does not block. Empty, with errno set, on failure.
    virtual Descriptor makeStreamSocket(int family) const;
};

/// An address and a port, as the kernel takes them.
class SocketAddress {
public:
    /// Throws Error unless the text is an address.
    SocketAddress(const std::string& address, int port);
    explicit SocketAddress(const sockaddr_in& address);
    /// One end of a connection, by `getsockname` or `getpeername`.
    SocketAddress(int socket, int (*getName)(int, sockaddr*, socklen_t*));

    int family() const { return get()->sa_family; }
    int port() const;
    const sockaddr* get() const { return reinterpret_cast<const sockaddr*>(&storage_); }
    socklen_t size() const { return family() == AF_INET ? sizeof(sockaddr_in) : sizeof(sockaddr_in6); }

private:
    sockaddr_storage storage_{};
};

/// Binds and listens. False, with errno set, on failure.
bool listenOn(int socket, const SocketAddress& address);

} // namespace grantscope
