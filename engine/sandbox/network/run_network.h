#pragma once

#include "engine/sandbox/events/run_observer.h"
#include "engine/sandbox/network/direct_connections.h"
#include "engine/sandbox/network/published_ports.h"
#include "engine/sandbox/plan/run_plan.h"
#include "engine/sandbox/protocol/init_messages.h"
#include "engine/sandbox/protocol/run_result.h"

namespace grantscope {

/// Adds the variables and settings by which tools get out, trust their servers and log in. Throws Error for a
/// port that cannot be published.
void planNetwork(const Policy& policy, const RunRequest& request, RunPlan& plan);

/// A run's one way out, and its published ports' way in. The sockets are in the run's network namespace, and
/// we serve them from outside.
class RunNetwork {
public:
    /// Throws Error if a port that is to be published is taken.
    RunNetwork(const PreparedRun& run, const RunObserver& observer);

    /// What to ask of init. Nothing for an offline run that publishes no port.
    std::optional<protocol::OpenSockets> order() const;
    /// The command must not start before init's answer has come.
    bool awaitsSockets() const { return awaitsSockets_; }
    void attach(protocol::SocketsOpened opened);

    /// A trace knows which program a connection to loopback came from, so it reports those and we do not.
    void leaveLoopbackToTrace() { watchesLoopback_ = false; }
    /// Whether it is we who answer a connection to that address, and report it under the name that was meant.
    bool hasJudged(const Endpoint& address) const;
    /// A trace does not show how a connection to loopback ends if its socket does not block. So this tells
    /// whether it was meant for a server of this machine's, which the run does not have.
    bool missesOurServer(const Endpoint& endpoint);

    Proxy& proxy() { return proxy_; }
    void watch(PollSet& set);
    /// Ends every connection, and adds to the hints why allowed hosts were not reached.
    void finish(RunResult& result);

private:
    struct Place {
        std::string address;
        int port = 0;
        Proxy::Service service;
    };

    void listenInside(protocol::SocketsOpened& opened);
    void enterNamespace();

    bool offline_;
    bool watchesLoopback_;
    bool awaitsSockets_ = false;
    std::vector<Place> places_;
    std::vector<std::pair<PublishedPort, Descriptor>> published_;
    std::map<int, bool> missedPorts_;
    Descriptor processes_; ///< the run's /proc
    std::optional<NetworkNamespace> inside_;
    std::optional<RunSockets> sockets_;
    Proxy proxy_; ///< its threads use what is above, so it ends first
    std::optional<DirectConnections> direct_;
};

} // namespace grantscope
