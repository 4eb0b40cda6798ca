#pragma once

#include <string>

namespace grantscope {

struct SocketOwner {
    int pid = 0;                       ///< as the run sees it
    std::string program = "a program"; ///< if it has gone already
};

/// The process that holds the other end of a TCP connection that we accepted on the run's loopback.
/// `processes` is a descriptor of the run's own /proc.
SocketOwner ownerOfPeer(int processes, int connection);

/// Whether a TCP socket listens on the port, says a directory such as /proc/self/net.
bool hasListener(const std::string& tables, int port);

} // namespace grantscope
