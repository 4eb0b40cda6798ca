#include "engine/sandbox/network/patience.h"

#include "engine/base/error.h"

#include <algorithm>
#include <cerrno>
#include <climits>
#include <sys/socket.h>
#include <vector>

namespace grantscope {

Patience Patience::atMost(std::chrono::milliseconds time) const {
    Patience shorter(endNotice_, time);
    shorter.deadline_ = std::min(shorter.deadline_, deadline_);
    return shorter;
}

bool Patience::await(std::span<pollfd> watched) const {
    std::vector<pollfd> all(watched.begin(), watched.end());
    all.push_back({endNotice_, POLLIN, 0});
    for (;;) {
        const auto left =
            std::chrono::ceil<std::chrono::milliseconds>(deadline_ - std::chrono::steady_clock::now());
        const int ready =
            ::poll(all.data(), all.size(), static_cast<int>(std::clamp<long long>(left.count(), 0, INT_MAX)));
        if (ready < 0 && errno != EINTR)
            throwSystemError("poll");
        if (all.back().revents != 0)
            throw RunEnded();
        std::copy_n(all.begin(), watched.size(), watched.begin());
        if (ready > 0 || isOver())
            return ready > 0;
    }
}

std::string Patience::receive(int socket) const {
    std::string bytes(4096, '\0');
    for (pollfd readable{socket, POLLIN, 0}; !isOver() && await({&readable, 1});) {
        if (const ssize_t size = ::recv(socket, bytes.data(), bytes.size(), 0); size >= 0)
            return bytes.substr(0, static_cast<std::size_t>(size));
        if (errno != EAGAIN)
            throwSystemError("the connection broke");
    }
    throw Error("it took too long");
}

void Patience::send(int socket, std::string_view bytes) const {
    for (pollfd writable{socket, POLLOUT, 0}; !bytes.empty();) {
        if (const ssize_t size = ::send(socket, bytes.data(), bytes.size(), MSG_NOSIGNAL); size >= 0)
            bytes.remove_prefix(static_cast<std::size_t>(size));
        else if (errno != EAGAIN)
            throwSystemError("the connection broke");
        else if (!await({&writable, 1}))
            throw Error("it took too long");
    }
}

} // namespace grantscope
