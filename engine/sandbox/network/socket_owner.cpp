#include "engine/sandbox/network/socket_owner.h"

#include "engine/base/files.h"
#include "engine/base/text.h"

#include <algorithm>
#include <charconv>
#include <fmt/format.h>
#include <fstream>
#include <iterator>
#include <netinet/in.h>
#include <sstream>

namespace grantscope {
namespace {

// As the kernel's table of sockets writes it. The port lies at the same place for IPv4 and IPv6.
std::string portInTable(int connection, int (*getName)(int, sockaddr*, socklen_t*)) {
    sockaddr_in6 address{};
    socklen_t size = sizeof address;
    getName(connection, reinterpret_cast<sockaddr*>(&address), &size);
    return fmt::format(":{:04X}", ntohs(address.sin6_port));
}

struct SocketRow {
    std::string remote;
    bool listens = false;
    std::string inode;
};

std::vector<SocketRow> socketsOnPort(const std::string& tables, const std::string& port) {
    std::vector<SocketRow> rows;
    for (const char* table : {"tcp", "tcp6"}) {
        std::ifstream lines(fmt::format("{}/{}", tables, table));
        for (std::string line; std::getline(lines, line);) {
            if (line.find(port) == std::string::npos)
                continue;
            std::istringstream words(line);
            const std::vector<std::string> columns{std::istream_iterator<std::string>(words), {}};
            if (columns.size() > 9 && columns[1].ends_with(port))
                rows.push_back({columns[2], columns[3] == "0A", columns[9]});
        }
    }
    return rows;
}

// What the peer's descriptor links to, such as `socket:[1234]`.
std::optional<std::string> nameOfPeerSocket(const std::string& proc, int connection) {
    const std::string ours = portInTable(connection, ::getsockname);
    for (const SocketRow& row : socketsOnPort(proc + "/1/net", portInTable(connection, ::getpeername)))
        if (row.remote.ends_with(ours))
            return fmt::format("socket:[{}]", row.inode);
    return std::nullopt;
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

bool hasListener(const std::string& tables, int port) {
    return std::ranges::any_of(socketsOnPort(tables, fmt::format(":{:04X}", port)), &SocketRow::listens);
}

SocketOwner ownerOfPeer(int processes, int connection) {
    const std::string proc = fmt::format("/proc/self/fd/{}/.", processes);
    const std::optional<std::string> socket = nameOfPeerSocket(proc, connection);
    if (!socket)
        return {};
    for (const int pid : numberedEntries(proc)) {
        for (const int number : numberedEntries(fmt::format("{}/{}/fd", proc, pid))) {
            if (linkTarget(fmt::format("{}/{}/fd/{}", proc, pid, number)) != socket)
                continue;
            const std::optional<std::string> name =
                readRegularFile(fmt::format("{}/{}/comm", proc, pid), 4096);
            return name ? SocketOwner{pid, std::string(trimmed(*name))} : SocketOwner{pid};
        }
    }
    return {};
}

} // namespace grantscope
