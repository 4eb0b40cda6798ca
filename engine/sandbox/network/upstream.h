#pragma once

#include "engine/base/machine.h"
#include "engine/policy/hosts/host_endpoint.h"

namespace grantscope {

/// The operator's own proxy, through which allowed connections leave.
struct UpstreamProxy {
    Endpoint endpoint;
    std::string fields; ///< Proxy-Authorization as a whole line, if its URL has a user
};

/// What the operator's `https_proxy` (for a tunnel) or `http_proxy`, `all_proxy` and `no_proxy` choose, in
/// either case of letters. Throws Error, without the variable's value, for a proxy that we cannot use.
std::optional<UpstreamProxy> upstreamFor(const Machine& operatorMachine, const Endpoint& target,
                                         bool isTunnel);

/// Whether one of those variables names the endpoint.
bool isOperatorsProxy(const Machine& operatorMachine, const Endpoint& endpoint);

} // namespace grantscope
