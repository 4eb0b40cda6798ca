#include "engine/sandbox/network/direct_connections.h"

#include "engine/base/error.h"
#include "engine/base/text.h"
#include "engine/sandbox/network/netlink.h"
#include "engine/sandbox/network/upstream.h"

#include <fmt/format.h>
#include <linux/fib_rules.h>
#include <linux/rtnetlink.h>
#include <sys/timerfd.h>

namespace grantscope {
namespace {

constexpr std::uint16_t nameServerPort = 53;
constexpr std::size_t directListenerLimit = 128;
constexpr int packetsInOneRound = 256; // so that a flood leaves the supervisor time for its other work

// A script that waits for its own server is refused at first too. So a miss counts only if no such server
// appears.
constexpr std::chrono::seconds timeForOwnServer{30};

// Only TCP and name queries get the route. Anything else would be lost in silence, where now it fails at
// once.
void routeToLoopback(int routing) {
    constexpr std::uint8_t table = 100;
    constexpr std::uint32_t loopbackInterface = 1;
    const auto add = [routing](std::uint16_t type, const std::string& body) {
        errno = askKernel(routing, type, NLM_F_CREATE, body).error;
        if (errno != 0)
            throwSystemError("cannot add a route");
    };
    const auto ruleFor = [](std::uint8_t protocol) {
        return bytesOfStruct(fib_rule_hdr{.family = AF_INET, .table = table, .action = FR_ACT_TO_TBL}) +
               netlinkAttribute(FRA_IP_PROTO, bytesOfStruct(protocol));
    };
    add(RTM_NEWRULE, ruleFor(IPPROTO_TCP));
    add(RTM_NEWRULE,
        ruleFor(IPPROTO_UDP) + netlinkAttribute(FRA_DPORT_RANGE, bytesOfStruct(fib_rule_port_range{
                                                                     nameServerPort, nameServerPort})));
    add(RTM_NEWROUTE, bytesOfStruct(rtmsg{.rtm_family = AF_INET,
                                          .rtm_table = table,
                                          .rtm_protocol = RTPROT_STATIC,
                                          .rtm_scope = RT_SCOPE_LINK,
                                          .rtm_type = RTN_UNICAST}) +
                          netlinkAttribute(RTA_OIF, bytesOfStruct(loopbackInterface)) +
                          netlinkAttribute(RTA_PREFSRC, bytesOfStruct(htonl(INADDR_LOOPBACK))));
}

} // namespace

std::vector<SocketKind> DirectConnections::socketsNeeded() {
    return {{AF_INET, SOCK_DGRAM}, {AF_INET, SOCK_RAW, IPPROTO_TCP}, {AF_NETLINK, SOCK_RAW, NETLINK_ROUTE}};
}

DirectConnections::DirectConnections(const NetworkNamespace& inside, std::vector<Descriptor> sockets,
                                     RunSockets& owners, Proxy& proxy)
    : inside_(inside), owners_(owners), proxy_(proxy), queries_(std::move(sockets.at(0))),
      handshakes_(std::move(sockets.at(1))) {
    allowAnyAddress(queries_.get());
    allowAnyAddress(handshakes_.get());
    filterHandshakes(handshakes_.get(), false);
    const int on = 1;
    const SocketAddress everywhere("0.0.0.0", nameServerPort);
    if (::setsockopt(queries_.get(), IPPROTO_IP, IP_PKTINFO, &on, sizeof on) != 0 ||
        ::bind(queries_.get(), everywhere.get(), everywhere.size()) != 0)
        throwSystemError("cannot serve names");
    routeToLoopback(sockets.at(2).get());
}

void DirectConnections::reportMissedServers(std::set<int> exceptOnPorts) {
    settledPorts_ = std::move(exceptOnPorts);
}

void DirectConnections::watch(PollSet& set) {
    set.add(queries_.get(), [this] { answerQueries(); });
    set.add(handshakes_.get(), [this] { takeHandshakes(); });
    set.add(missTimer_.get(), [this] {
        if (std::uint64_t ticks = 0; ::read(missTimer_.get(), &ticks, sizeof ticks) > 0)
            reportMisses(std::chrono::steady_clock::now());
    });
}

void DirectConnections::answerQueries() {
    for (int count = 0; count < packetsInOneRound; ++count) {
        const std::optional<Datagram> query = receiveDatagram(queries_.get());
        if (!query)
            return;
        if (const std::optional<std::string> answer = resolver_.answer(query->bytes))
            sendPacket(queries_.get(), query->to, query->from, *answer);
    }
}

void DirectConnections::takeHandshakes() {
    for (int count = 0; count < packetsInOneRound; ++count) {
        const std::optional<Handshake> handshake = receiveHandshake(handshakes_.get());
        if (!handshake)
            return lateListeners_.clear();
        if (handshake->kind == Handshake::Kind::Request)
            takeRequest(*handshake);
        else if (handshake->kind == Handshake::Kind::Refusal)
            noteMiss(handshake->from);
        else
            misses_.erase(ntohs(handshake->from.sin_port));
    }
}

void DirectConnections::takeRequest(const Handshake& request) {
    const Endpoint endpoint{resolver_.hostAt(request.to.sin_addr), ntohs(request.to.sin_port)};
    if (std::ranges::count(listeners_, endpoint, &std::pair<Endpoint, int>::first) > 0) {
        if (lateListeners_.contains(endpoint.text()) && !request.isRepeat)
            repeatRequest(handshakes_.get(), request);
        return;
    }
    const PolicyViewPtr policy = proxy_.policy();
    const HostRuling ruling = policy->hosts().judge(endpoint);
    // Allowing the operator's proxy would allow all that lies behind it. A tool whose settings name it gets
    // ours.
    const bool wantsProxy = !ruling.admitted() && isOperatorsProxy(policy->machine(), endpoint);
    const bool mayBeAllowed = ruling.reason == Reason::Unlisted && proxy_.holdsRefusals();
    if (!ruling.admitted() && !wantsProxy && !mayBeAllowed) {
        proxy_.report(owners_.ownerOf(SocketAddress(request.from), SocketAddress(request.to)), endpoint,
                      ruling);
        return refuseRequest(handshakes_.get(), request);
    }
    try {
        listenAt(request.to, endpoint, wantsProxy ? Proxy::Service() : Proxy::Service{endpoint});
        repeatRequest(handshakes_.get(), request);
    } catch (const Error& error) {
        proxy_.noteTrouble(
            fmt::format("{} was not reached without the proxy variables: {}", endpoint.text(), error.what()));
        refuseRequest(handshakes_.get(), request);
    }
}

void DirectConnections::listenAt(const sockaddr_in& address, const Endpoint& endpoint,
                                 Proxy::Service service) {
    Descriptor socket = inside_.makeStreamSocket(AF_INET);
    if (!socket)
        throwSystemError("socket");
    allowAnyAddress(socket.get());
    if (!listenOn(socket.get(), SocketAddress(address))) {
        if (errno == EADDRINUSE)
            throw Error(
                fmt::format("a server in the run has port {} on every address; have it listen on 127.0.0.1",
                            endpoint.port));
        throwSystemError("listen");
    }
    if (listeners_.size() >= directListenerLimit) {
        proxy_.stopServing(listeners_.front().second);
        listeners_.pop_front();
    }
    listeners_.emplace_back(endpoint, socket.get());
    lateListeners_.insert(endpoint.text());
    proxy_.serve(std::move(socket), std::move(service));
}

void DirectConnections::noteMiss(const sockaddr_in& server) {
    const int port = ntohs(server.sin_port);
    if (!settledPorts_ || settledPorts_->contains(port) || misses_.contains(port) || !machineListensOn(port))
        return;
    if (!missTimer_) {
        missTimer_ = Descriptor(::timerfd_create(CLOCK_MONOTONIC, TFD_NONBLOCK | TFD_CLOEXEC));
        const itimerspec everySecond{{1, 0}, {1, 0}};
        ::timerfd_settime(missTimer_.get(), 0, &everySecond, nullptr);
        filterHandshakes(handshakes_.get(), true);
    }
    if (owners_.listensOn(port))
        return;
    const bool isUsual = server.sin_addr.s_addr == htonl(INADDR_LOOPBACK);
    misses_[port] = {{isUsual ? "localhost" : resolver_.hostAt(server.sin_addr), port},
                     std::chrono::steady_clock::now() + timeForOwnServer};
}

void DirectConnections::reportMisses(std::chrono::steady_clock::time_point dueBy) {
    const PolicyViewPtr policy = proxy_.policy();
    std::erase_if(misses_, [&](const auto& entry) {
        const auto& [port, miss] = entry;
        if (miss.due > dueBy)
            return false;
        settledPorts_->insert(port);
        if (const HostRuling ruling = policy->hosts().judge(miss.endpoint);
            !ruling.admitted() && !owners_.listensOn(port))
            proxy_.report({}, miss.endpoint, ruling);
        return true;
    });
}

void DirectConnections::finish() {
    takeHandshakes();
    reportMisses(std::chrono::steady_clock::time_point::max());
    if (const std::string& name = resolver_.unansweredName(); !name.empty())
        proxy_.noteTrouble(
            fmt::format("a tool asked for DNS records of {}, but a run can look up only addresses; give "
                        "the tool its server's own name",
                        printable(name)));
}

} // namespace grantscope
