#pragma once

#include "engine/sandbox/network/network_namespace.h"
#include "engine/sandbox/network/packets.h"
#include "engine/sandbox/network/proxy.h"
#include "engine/sandbox/network/run_resolver.h"

#include <deque>

namespace grantscope {

/// Serves the tools that ignore the proxy variables, such as Node.js's `fetch`, Java and SSH.
///
/// A route sends the run's TCP for every address to its own loopback, where the kernel leaves it unanswered.
/// We see each request on a raw socket and judge it. A refused one gets a reset. For an allowed one we listen
/// on that address and port, and the proxy carries the connection as it would a tunnel. No packet ever leaves
/// the run's namespace.
class DirectConnections {
public:
    /// The sockets to give it, in this order.
    static std::vector<SocketKind> socketsNeeded();

    /// Throws Error if this kernel does not allow it.
    DirectConnections(const NetworkNamespace& inside, std::vector<Descriptor> sockets, RunSockets& owners,
                      Proxy& proxy);

    /// From now on, a connection that the run's loopback refuses is reported if this machine has a server on
    /// that port.
    void reportMissedServers(std::set<int> exceptOnPorts);

    void watch(PollSet& set);
    void finish();

private:
    /// A connection that seems meant for a server of this machine's.
    struct Miss {
        Endpoint endpoint;
        std::chrono::steady_clock::time_point due;
    };

    void answerQueries();
    void takeHandshakes();
    void takeRequest(const Handshake& request);
    void listenAt(const sockaddr_in& address, const Endpoint& endpoint, Proxy::Service service);
    void noteMiss(const sockaddr_in& server);
    void reportMisses(std::chrono::steady_clock::time_point dueBy);

    const NetworkNamespace& inside_;
    RunSockets& owners_;
    Proxy& proxy_;
    Descriptor queries_;
    Descriptor handshakes_;
    RunResolver resolver_;
    std::deque<std::pair<Endpoint, int>> listeners_; ///< with their descriptors, the oldest first
    std::set<std::string>
        lateListeners_; ///< those that are newer than some request which we have yet to read

    std::optional<std::set<int>> settledPorts_; ///< on which no further miss is reported
    std::map<int, Miss> misses_;                ///< by port, until they are due
    Descriptor missTimer_;
};

} // namespace grantscope
