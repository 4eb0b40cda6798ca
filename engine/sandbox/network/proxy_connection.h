#pragma once

#include "engine/policy/hosts/host_rules.h"
#include "engine/policy/policy_view.h"
#include "engine/sandbox/network/dialler.h"

#include <functional>

namespace grantscope {

struct ProxyLimits {
    std::size_t connections = 256;                             ///< at once; more wait their turn
    std::chrono::milliseconds head = std::chrono::seconds(30); ///< for the head of a request to arrive
    std::chrono::milliseconds dial = std::chrono::seconds(30); ///< to look a name up and connect
    std::chrono::milliseconds idle = std::chrono::minutes(15); ///< with no byte either way
};

/// What one connection needs of its run. Its functions are called on the connection's thread.
struct ConnectionContext {
    const Dialler& dialler;
    ProxyLimits limits;
    int endNotice = -1; ///< readable once the run is over
    std::function<PolicyViewPtr()> policy;
    /// Before a refusal. True if the policy has changed meanwhile, and is to be asked again. Optional.
    std::function<bool(const Endpoint&, const HostRuling&)> appeal;
    /// Called once, and before the tool hears anything, unless the request is malformed.
    std::function<void(const Endpoint&, const HostRuling&)> onRuling;
    /// A sentence on why an allowed host was not reached.
    std::function<void(const std::string&)> onTrouble;
};

/// Serves a connection to the proxy until it ends. The socket does not block. Throws nothing.
void serveProxyConnection(int client, const ConnectionContext& context);

/// The same for a connection that a tool made without the proxy, or to a carried port of localhost.
void serveCarriedConnection(int client, const Endpoint& destination, const ConnectionContext& context);

/// The same for a connection from this machine to a published port. The context's dialler is the run's.
void servePublishedConnection(int client, int port, const ConnectionContext& context);

} // namespace grantscope
