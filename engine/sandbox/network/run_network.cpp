#include "engine/sandbox/network/run_network.h"

#include "engine/base/error.h"

#include "engine/policy/hosts/host_address.h"
#include "engine/sandbox/network/socket_owner.h"

#include <fmt/format.h>

namespace grantscope {

Environment proxyVariables(const RunRequest& request) {
    if (request.offline)
        return {};
    const std::string url = fmt::format("http://127.0.0.1:{}", proxyPort);
    // Servers that the run starts itself are on its own loopback, and so are the carried ports.
    const std::string direct = "localhost,127.0.0.1,::1";
    Environment variables{{"NO_PROXY", direct}, {"no_proxy", direct}};
    for (const char* name :
         {"HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "http_proxy", "https_proxy", "all_proxy"})
        variables[name] = url;
    return variables;
}

RunNetwork::RunNetwork(const PreparedRun& run, const RunObserver& observer)
    : proxy_({.policy = run.policy,
              .dialler = run.request.dialler,
              .onEvent = run.request.watch != Watch::Off ? observer.onEvent : nullptr}) {
    if (run.request.offline)
        return;
    places_.push_back({"127.0.0.1", proxyPort});
    for (const int port : run.policy->hosts().carriedPorts())
        if (port != proxyPort)
            places_.insert(places_.end(), {{"127.0.0.1", port}, {"::1", port}});
}

std::optional<protocol::OpenSockets> RunNetwork::order() const {
    if (places_.empty())
        return std::nullopt;
    protocol::OpenSockets order;
    for (const Place& place : places_)
        order.families.push_back(SocketAddress(place.address, place.port).family());
    return order;
}

// We bind them, because init has no right to a port below 1024. As the owner of its namespace, we have.
void RunNetwork::attach(protocol::SocketsOpened opened) {
    if (!awaitsSockets())
        return;
    const std::vector<Place> places = std::exchange(places_, {});
    for (protocol::GivenDescriptor& socket : opened.sockets) {
        const Place& place = places.at(static_cast<std::size_t>(socket.number));
        const SocketAddress address(place.address, place.port);
        if (::bind(socket.descriptor.get(), address.get(), address.size()) == 0 &&
            ::listen(socket.descriptor.get(), SOMAXCONN) == 0)
            proxy_.serve(std::move(socket.descriptor),
                         place.port != proxyPort ? std::optional(place.port) : std::nullopt);
        else if (address.family() == AF_INET) // a machine may have IPv6 switched off
            throwSystemError(fmt::format("cannot listen on port {} inside the sandbox", place.port));
    }
    for (const Place& place : places)
        missedPorts_[place.port] = false;
    processes_ = std::move(opened.processes);
    proxy_.findProgramsIn(processes_.get());
}

bool RunNetwork::missesOurServer(const Endpoint& endpoint) {
    if (!processes_ || !isLoopbackAddress(endpoint.host))
        return false;
    const auto [known, isNew] = missedPorts_.emplace(endpoint.port, false);
    if (isNew)
        known->second =
            !hasListener(fmt::format("/proc/self/fd/{}/1/net", processes_.get()), endpoint.port) &&
            hasListener("/proc/self/net", endpoint.port);
    return known->second;
}

void RunNetwork::finish(RunResult& result) {
    proxy_.finish();
    result.hints.insert(result.hints.end(), proxy_.troubles().begin(), proxy_.troubles().end());
}

} // namespace grantscope
