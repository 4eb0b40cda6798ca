#pragma once

#include "engine/sandbox/events/run_observer.h"
#include "engine/sandbox/network/proxy.h"
#include "engine/sandbox/plan/run_plan.h"
#include "engine/sandbox/protocol/init_messages.h"
#include "engine/sandbox/protocol/run_result.h"

namespace grantscope {

/// Where a run finds the proxy on its own loopback. The kernel picks no port this high for a program.
constexpr int proxyPort = 63128;

/// The variables that lead tools to the proxy. None for an offline run.
Environment proxyVariables(const RunRequest& request);

/// A run's one way out. Init makes sockets in the run's network namespace, and we listen on them from
/// outside.
class RunNetwork {
public:
    RunNetwork(const PreparedRun& run, const RunObserver& observer);

    /// What to ask of init. Nothing for an offline run.
    std::optional<protocol::OpenSockets> order() const;
    /// The command must not start before init's answer has come.
    bool awaitsSockets() const { return !places_.empty(); }
    void attach(protocol::SocketsOpened opened);

    /// A trace does not show how a connection to loopback ends if its socket does not block. So this tells
    /// whether it was meant for a server of this machine's, which the run does not have.
    bool missesOurServer(const Endpoint& endpoint);

    Proxy& proxy() { return proxy_; }
    void watch(PollSet& set) { proxy_.watch(set); }
    /// Ends every connection, and adds to the hints why allowed hosts were not reached.
    void finish(RunResult& result);

private:
    struct Place {
        std::string address;
        int port = 0;
    };

    std::vector<Place> places_;
    Descriptor processes_; ///< the run's /proc
    std::map<int, bool> missedPorts_;
    Proxy proxy_;
};

} // namespace grantscope
