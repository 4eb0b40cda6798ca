#include "engine/sandbox/network/dialler.h"

#include "engine/base/error.h"
#include "engine/base/process.h"
#include "engine/policy/hosts/host_address.h"

#include <arpa/inet.h>
#include <cstring>
#include <future>
#include <ifaddrs.h>
#include <memory>
#include <netdb.h>
#include <system_error>
#include <thread>

namespace grantscope {
namespace {

// One address that is slow to answer, as IPv6 is on some networks, must not hold up the others.
constexpr std::chrono::milliseconds headStartOfAnAddress{250};

std::optional<std::string> textOfAddress(const sockaddr* address) {
    std::array<char, INET6_ADDRSTRLEN> text{};
    if (address != nullptr && address->sa_family == AF_INET)
        ::inet_ntop(AF_INET, &reinterpret_cast<const sockaddr_in*>(address)->sin_addr, text.data(),
                    text.size());
    if (address != nullptr && address->sa_family == AF_INET6)
        ::inet_ntop(AF_INET6, &reinterpret_cast<const sockaddr_in6*>(address)->sin6_addr, text.data(),
                    text.size());
    return canonicalAddress(text.data());
}

std::vector<std::string> lookUpName(const std::string& name) {
    const addrinfo wanted{.ai_socktype = SOCK_STREAM};
    addrinfo* first = nullptr;
    if (const int failure = ::getaddrinfo(name.c_str(), nullptr, &wanted, &first); failure != 0)
        throw Error(::gai_strerror(failure));
    const std::unique_ptr<addrinfo, void (*)(addrinfo*)> list(first, ::freeaddrinfo);
    std::vector<std::string> addresses;
    for (const addrinfo* entry = first; entry != nullptr; entry = entry->ai_next)
        if (const std::optional<std::string> address = textOfAddress(entry->ai_addr))
            addresses.push_back(*address);
    return addresses;
}

// Connections under way to several addresses.
class DialRace {
public:
    void enter(Descriptor socket, const SocketAddress& address) {
        if (!socket ||
            (::connect(socket.get(), address.get(), address.size()) != 0 && errno != EINPROGRESS)) {
            lastError = errno;
            return;
        }
        watched_.push_back({socket.get(), POLLOUT, 0});
        sockets_.push_back(std::move(socket));
    }

    // No descriptor if all have failed, or the time is up.
    Descriptor awaitWinner(const Patience& patience) {
        while (!sockets_.empty() && patience.await(watched_)) {
            const auto index =
                std::ranges::find_if(watched_, [](const pollfd& one) { return one.revents != 0; }) -
                watched_.begin();
            Descriptor socket = std::move(*(sockets_.begin() + index));
            sockets_.erase(sockets_.begin() + index);
            watched_.erase(watched_.begin() + index);
            socklen_t size = sizeof lastError;
            if (::getsockopt(socket.get(), SOL_SOCKET, SO_ERROR, &lastError, &size) == 0 && lastError == 0)
                return socket;
        }
        if (!sockets_.empty())
            lastError = ETIMEDOUT;
        return {};
    }

    int lastError = EHOSTUNREACH;

private:
    std::vector<Descriptor> sockets_;
    std::vector<pollfd> watched_;
};

} // namespace

SocketAddress::SocketAddress(const std::string& address, int port) {
    auto& ipv4 = reinterpret_cast<sockaddr_in&>(storage_);
    auto& ipv6 = reinterpret_cast<sockaddr_in6&>(storage_);
    if (::inet_pton(AF_INET, address.c_str(), &ipv4.sin_addr) == 1) {
        ipv4.sin_family = AF_INET;
        ipv4.sin_port = htons(static_cast<std::uint16_t>(port));
    } else if (::inet_pton(AF_INET6, address.c_str(), &ipv6.sin6_addr) == 1) {
        ipv6.sin6_family = AF_INET6;
        ipv6.sin6_port = htons(static_cast<std::uint16_t>(port));
    } else {
        throw Error(address + " is not an address");
    }
}

SocketAddress::SocketAddress(const sockaddr_in& address) {
    std::memcpy(&storage_, &address, sizeof address);
}

SocketAddress::SocketAddress(int socket, int (*getName)(int, sockaddr*, socklen_t*)) {
    socklen_t size = sizeof storage_;
    getName(socket, reinterpret_cast<sockaddr*>(&storage_), &size);
}

// The port lies at the same place for IPv4 and IPv6.
int SocketAddress::port() const {
    sockaddr_in start{};
    std::memcpy(&start, &storage_, sizeof start);
    return ntohs(start.sin_port);
}

bool listenOn(int socket, const SocketAddress& address) {
    const int on = 1; // or connections that have just ended would keep the port
    return ::setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) == 0 &&
           ::bind(socket, address.get(), address.size()) == 0 && ::listen(socket, SOMAXCONN) == 0;
}

Descriptor Dialler::makeStreamSocket(int family) const {
    return Descriptor(::socket(family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
}

// getaddrinfo cannot be interrupted, so it gets a thread that nobody has to wait for.
std::vector<std::string> Dialler::resolve(const std::string& name, const Patience& patience) const {
    Pipe finished = makePipe();
    std::packaged_task<std::vector<std::string>(const std::string&)> lookUp(lookUpName);
    std::future<std::vector<std::string>> addresses = lookUp.get_future();
    std::thread([name, task = std::move(lookUp), closedAtEnd = std::move(finished.writer)]() mutable {
        task(name);
    }).detach();
    pollfd watched{finished.reader.get(), POLLIN, 0};
    if (!patience.await({&watched, 1}))
        throw Error("looking the name up took too long");
    return addresses.get();
}

bool Dialler::isOwnAddress(const std::string& address) const {
    ifaddrs* first = nullptr;
    if (::getifaddrs(&first) != 0)
        throwSystemError("cannot list this machine's addresses");
    const std::unique_ptr<ifaddrs, void (*)(ifaddrs*)> list(first, ::freeifaddrs);
    for (const ifaddrs* entry = first; entry != nullptr; entry = entry->ifa_next)
        if (textOfAddress(entry->ifa_addr) == address)
            return true;
    return false;
}

Descriptor Dialler::dial(const std::vector<std::string>& addresses, int port,
                         const Patience& patience) const {
    DialRace race;
    for (const std::string& address : addresses) {
        const SocketAddress place(address, port);
        race.enter(makeStreamSocket(place.family()), place);
        const bool isLast = &address == &addresses.back();
        if (Descriptor socket = race.awaitWinner(isLast ? patience : patience.atMost(headStartOfAnAddress)))
            return socket;
    }
    throw Error(std::generic_category().message(race.lastError));
}

} // namespace grantscope
