#include "engine/sandbox/network/run_network.h"

#include "engine/base/error.h"
#include "engine/base/resolve.h"
#include "engine/base/text.h"
#include "engine/policy/hosts/host_address.h"
#include "engine/policy/variables/certificates.h"
#include "engine/policy/variables/variables.h"
#include "engine/sandbox/network/ssh_settings.h"

#include <fmt/format.h>
#include <linux/netlink.h>

namespace grantscope {
namespace {

// Our resolver stands in for any name server with an IPv4 address, so most machines' settings work as they
// are. Not those with only IPv6 servers. Nor those that raise `ndots`, as Kubernetes does, since Go ignores
// RES_OPTIONS.
std::optional<Graft> plainResolverSettings(const Policy& policy) {
    const std::string file = realPath("/etc/resolv.conf");
    const std::string settings = readRegularFile(file, mebibyte).value_or("");
    bool hasIpv4 = false;
    bool hasIpv6 = false;
    for (const std::string_view line : splitText(settings, '\n'))
        if (line.starts_with("nameserver"))
            (line.find(':') == std::string_view::npos ? hasIpv4 : hasIpv6) = true;
    const bool works = (hasIpv4 || !hasIpv6) && settings.find("ndots:") == std::string::npos;
    if (works || policy.reachAt(file) != Reach::Read)
        return std::nullopt;
    return Graft{.kind = Graft::Kind::Text, .target = file, .text = "nameserver 127.0.0.1\n"};
}

// Servers that the run starts itself are on its own loopback, and so are the carried ports. The machine's
// name means the run too, unless the operator has written a rule for it.
std::string namesOfTheRun(const HostRules& hosts) {
    const std::string own = machinesOwnName();
    const auto namesIt = [&own](const HostRule& rule) { return rule.pattern.host == own; };
    const bool isFree = !hostSpellingProblem(own) && std::ranges::none_of(hosts.rules, namesIt);
    return "localhost,127.0.0.1,::1,0.0.0.0,::" + (isFree ? ',' + own : "");
}

// The run's own loopback answers these addresses at once, so we must listen on them from the start.
std::set<std::pair<std::string, int>> otherLoopbackPlaces(const HostRules& hosts) {
    std::set<std::pair<std::string, int>> places;
    for (const HostRule& rule : hosts.rules)
        if (const std::string& host = rule.pattern.host; isLoopbackAddress(host) && !isLocalhost(host))
            for (const int port : rule.pattern.ports())
                if (places.size() < carriedPortLimit && hosts.judge({host, port}).admitted())
                    places.emplace(host, port);
    return places;
}

} // namespace

void planNetwork(const Policy& policy, const RunRequest& request, RunPlan& plan) {
    publishedPortsOf(policy, request);
    if (request.passesHostVariables)
        std::ranges::move(passOnTrust(policy.machine(), plan.environment),
                          std::back_inserter(plan.failureHints));
    if (const std::optional<std::string> agent = policy.machine().variable("SSH_AUTH_SOCK");
        agent && judgeVariable(policy, "SSH_AUTH_SOCK").passes())
        plan.environment["SSH_AUTH_SOCK"] = *agent;
    if (request.offline)
        return;
    for (const char* name : {"NO_PROXY", "no_proxy"})
        plan.environment.emplace(name, namesOfTheRun(policy.hosts()));
    for (const char* name :
         {"HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "http_proxy", "https_proxy", "all_proxy"})
        plan.environment.emplace(name, fmt::format("http://127.0.0.1:{}", proxyPort));
    // Our resolver answers every name, so a name must be asked for as it is, before any search domain is
    // added.
    plan.environment.emplace("RES_OPTIONS", "ndots:0");
    if (std::optional<Graft> settings = plainResolverSettings(policy))
        plan.grafts.push_back(std::move(*settings));
    std::ranges::move(sshSettingsGrafts(policy), std::back_inserter(plan.grafts));
}

RunNetwork::RunNetwork(const PreparedRun& run, const RunObserver& observer)
    : offline_(run.request.offline), watchesLoopback_(run.request.watch != Watch::Off),
      proxy_({.policy = run.policy,
              .dialler = run.request.dialler,
              .onEvent = run.request.watch != Watch::Off ? observer.onEvent : nullptr}) {
    for (const PublishedPort& port : publishedPortsOf(*run.policy, run.request))
        for (Descriptor& listener : claimPort(port))
            published_.emplace_back(port, std::move(listener));
    awaitsSockets_ = !offline_ || !published_.empty();
    if (offline_)
        return;
    places_.push_back({"127.0.0.1", proxyPort});
    for (const int port : run.policy->hosts().carriedPorts())
        for (const char* address : {"127.0.0.1", "::1"})
            if (port != proxyPort)
                places_.push_back({address, port, {Endpoint{"localhost", port}}});
    for (const auto& [address, port] : otherLoopbackPlaces(run.policy->hosts()))
        places_.push_back({address, port, {Endpoint{address, port}}});
}

std::optional<protocol::OpenSockets> RunNetwork::order() const {
    if (!awaitsSockets_)
        return std::nullopt;
    protocol::OpenSockets order;
    for (const Place& place : places_)
        order.families.push_back(SocketAddress(place.address, place.port).family());
    return order;
}

void RunNetwork::attach(protocol::SocketsOpened opened) {
    if (!std::exchange(awaitsSockets_, false))
        return;
    listenInside(opened);
    processes_ = std::move(opened.processes);
    try {
        enterNamespace();
    } catch (const Error& error) {
        if (!published_.empty() && !sockets_)
            throw Error(fmt::format("cannot publish a port: {}", error.what()));
        proxy_.noteTrouble(
            fmt::format("on this machine only tools that use the proxy variables get out: {}", error.what()));
    }
    for (auto& [port, listener] : published_)
        proxy_.serve(std::move(listener), {Endpoint{"localhost", port.ofRun}, &inside_.value()});
}

// We bind them, because init has no right to a port below 1024. As the owner of its namespace, we have.
void RunNetwork::listenInside(protocol::SocketsOpened& opened) {
    for (protocol::GivenDescriptor& socket : opened.sockets) {
        const Place& place = places_.at(static_cast<std::size_t>(socket.number));
        const SocketAddress address(place.address, place.port);
        if (listenOn(socket.descriptor.get(), address))
            proxy_.serve(std::move(socket.descriptor), place.service);
        else if (address.family() == AF_INET) // a machine may have IPv6 switched off
            throwSystemError(fmt::format("cannot listen on port {} inside the sandbox", place.port));
    }
    for (const Place& place : places_)
        missedPorts_[place.port] = false;
}

void RunNetwork::enterNamespace() {
    inside_.emplace(processes_.get());
    std::vector<SocketKind> kinds = DirectConnections::socketsNeeded();
    kinds.push_back({AF_NETLINK, SOCK_RAW, NETLINK_SOCK_DIAG});
    std::vector<Descriptor> sockets = inside_->makeSockets(kinds);
    if (!sockets.front())
        throwSystemError("cannot enter the run's network namespace");
    proxy_.findProgramsIn(sockets_.emplace(processes_.get(), std::move(sockets.back())));
    if (offline_)
        return;
    direct_.emplace(*inside_, std::move(sockets), *sockets_, proxy_);
    std::set<int> ours;
    for (const auto& [port, listener] : published_)
        ours.insert({port.ofMachine, port.ofRun});
    for (const int port : ours)
        missedPorts_[port] = false;
    if (watchesLoopback_)
        direct_->reportMissedServers(std::move(ours));
}

bool RunNetwork::hasJudged(const Endpoint& address) const {
    return direct_ && canonicalAddress(address.host) && !isLoopbackAddress(address.host);
}

bool RunNetwork::missesOurServer(const Endpoint& endpoint) {
    if (offline_ || !sockets_ || !isLoopbackAddress(endpoint.host))
        return false;
    const auto [known, isNew] = missedPorts_.emplace(endpoint.port, false);
    if (isNew)
        known->second = !sockets_->listensOn(endpoint.port) && machineListensOn(endpoint.port);
    return known->second;
}

void RunNetwork::watch(PollSet& set) {
    proxy_.watch(set);
    if (direct_)
        direct_->watch(set);
}

void RunNetwork::finish(RunResult& result) {
    if (direct_)
        direct_->finish();
    proxy_.finish();
    result.hints.insert(result.hints.end(), proxy_.troubles().begin(), proxy_.troubles().end());
}

} // namespace grantscope
