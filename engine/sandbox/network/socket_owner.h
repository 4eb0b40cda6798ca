#pragma once

#include "engine/sandbox/network/dialler.h"

#include <mutex>
#include <string>

namespace grantscope {

struct SocketOwner {
    int pid = 0;                       ///< as the run sees it
    std::string program = "a program"; ///< if it has gone already
};

/// Who has which TCP socket in a run. It asks the kernel about one socket at a time, since reading
/// /proc/net/tcp walks the table of the whole machine. Many threads call it at once.
class RunSockets {
public:
    /// `processes` is a descriptor of the run's own /proc, and `diagnosis` a NETLINK_SOCK_DIAG socket of its
    /// network.
    RunSockets(int processes, Descriptor diagnosis)
        : processes_(processes), diagnosis_(std::move(diagnosis)) {}

    /// The process that connects from the one address to the other.
    SocketOwner ownerOf(const SocketAddress& from, const SocketAddress& to);
    /// The process that holds the other end of a connection that we accepted.
    SocketOwner ownerOfPeer(int connection);

    bool listensOn(int port);

private:
    SocketOwner ownerOfInode(unsigned inode);
    bool holds(int pid, int descriptor, std::string_view name) const;

    int processes_;
    Descriptor diagnosis_;
    std::mutex lock_;
    int lastPid_ = 0; ///< a program that connects again and again tends to get the same descriptor
    int lastDescriptor_ = 0;
};

/// Whether a TCP socket of this machine, outside the run, listens on the port.
bool machineListensOn(int port);

} // namespace grantscope
