#include "engine/sandbox/network/socket_owner.h"

#include "engine/base/files.h"
#include "engine/base/text.h"
#include "engine/sandbox/network/netlink.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <fcntl.h>
#include <fmt/format.h>
#include <linux/inet_diag.h>
#include <linux/netlink.h>
#include <linux/sock_diag.h>
#include <netinet/tcp.h>

namespace grantscope {
namespace {

void putEnd(const SocketAddress& end, __be16& port, void* address) {
    port = htons(static_cast<std::uint16_t>(end.port()));
    if (end.family() == AF_INET)
        std::memcpy(address, &reinterpret_cast<const sockaddr_in*>(end.get())->sin_addr, sizeof(in_addr));
    else
        std::memcpy(address, &reinterpret_cast<const sockaddr_in6*>(end.get())->sin6_addr, sizeof(in6_addr));
}

bool hasListener(int diagnosis, int port) {
    return std::ranges::any_of(std::array<std::uint8_t, 2>{AF_INET, AF_INET6}, [&](std::uint8_t family) {
        const inet_diag_req_v2 request{.sdiag_family = family,
                                       .sdiag_protocol = IPPROTO_TCP,
                                       .idiag_states = 1U << static_cast<unsigned>(TCP_LISTEN),
                                       .id = {.idiag_sport = htons(static_cast<std::uint16_t>(port))}};
        return !askKernel(diagnosis, SOCK_DIAG_BY_FAMILY, NLM_F_DUMP, bytesOfStruct(request))
                    .messages.empty();
    });
}

// The newest first, since that is the likeliest.
std::vector<int> numberedEntries(const std::string& directory) {
    std::vector<int> numbers;
    // A process may end or hide at any time. Only a program's name is lost then.
    for (const DirectoryEntry& entry : tryListDirectory(directory).value_or(DirectoryEntries()))
        if (int number = 0;
            std::from_chars(entry.name.data(), entry.name.data() + entry.name.size(), number).ec ==
            std::errc())
            numbers.push_back(number);
    std::ranges::sort(numbers, std::greater());
    return numbers;
}

} // namespace

SocketOwner RunSockets::ownerOf(const SocketAddress& from, const SocketAddress& to) {
    inet_diag_req_v2 request{.sdiag_family = static_cast<std::uint8_t>(from.family()),
                             .sdiag_protocol = IPPROTO_TCP,
                             .id = {.idiag_cookie = {INET_DIAG_NOCOOKIE, INET_DIAG_NOCOOKIE}}};
    putEnd(from, request.id.idiag_sport, request.id.idiag_src);
    putEnd(to, request.id.idiag_dport, request.id.idiag_dst);
    const std::scoped_lock lock(lock_);
    const NetlinkAnswer answer = askKernel(diagnosis_.get(), SOCK_DIAG_BY_FAMILY, 0, bytesOfStruct(request));
    const unsigned inode =
        answer.messages.empty() ? 0 : structOfBytes<inet_diag_msg>(answer.messages.front()).idiag_inode;
    return inode != 0 ? ownerOfInode(inode) : SocketOwner();
}

SocketOwner RunSockets::ownerOfPeer(int connection) {
    return ownerOf(SocketAddress(connection, ::getpeername), SocketAddress(connection, ::getsockname));
}

bool RunSockets::holds(int pid, int descriptor, std::string_view name) const {
    std::array<char, 32> target{};
    const ssize_t size = ::readlinkat(processes_, fmt::format("{}/fd/{}", pid, descriptor).c_str(),
                                      target.data(), target.size());
    return size > 0 && std::string_view(target.data(), static_cast<std::size_t>(size)) == name;
}

SocketOwner RunSockets::ownerOfInode(unsigned inode) {
    const std::string name = fmt::format("socket:[{}]", inode);
    const std::string proc = fmt::format("/proc/self/fd/{}/.", processes_);
    const auto findsItIn = [&](int pid) {
        for (const int descriptor : numberedEntries(fmt::format("{}/{}/fd", proc, pid)))
            if (holds(pid, descriptor, name)) {
                lastPid_ = pid;
                lastDescriptor_ = descriptor;
                return true;
            }
        return false;
    };
    if (!holds(lastPid_, lastDescriptor_, name) && !findsItIn(lastPid_) &&
        std::ranges::none_of(numberedEntries(proc), findsItIn))
        return {};
    const Descriptor file(
        ::openat(processes_, fmt::format("{}/comm", lastPid_).c_str(), O_RDONLY | O_CLOEXEC));
    std::array<char, 64> program{};
    if (::read(file.get(), program.data(), program.size() - 1) <= 0)
        return {lastPid_};
    return {lastPid_, std::string(trimmed(program.data()))};
}

bool RunSockets::listensOn(int port) {
    const std::scoped_lock lock(lock_);
    return hasListener(diagnosis_.get(), port);
}

bool machineListensOn(int port) {
    const Descriptor diagnosis(::socket(AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC, NETLINK_SOCK_DIAG));
    return hasListener(diagnosis.get(), port);
}

} // namespace grantscope
