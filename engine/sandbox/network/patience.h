#pragma once

#include <chrono>
#include <exception>
#include <poll.h>
#include <span>
#include <string>
#include <string_view>

namespace grantscope {

/// Thrown out of any wait once the run is over.
struct RunEnded : std::exception {};

/// How long a connection's thread may wait: until a deadline, and never past the end of the run.
class Patience {
public:
    /// `endNotice` turns readable when the run is over.
    Patience(int endNotice, std::chrono::milliseconds time)
        : endNotice_(endNotice), deadline_(std::chrono::steady_clock::now() + time) {}

    /// The same, but for at most this long from now.
    Patience atMost(std::chrono::milliseconds time) const;
    bool isOver() const { return std::chrono::steady_clock::now() >= deadline_; }

    /// As poll. False at the deadline.
    bool await(std::span<pollfd> watched) const;

    // For sockets that do not block. They throw Error at the deadline, or if the connection breaks.

    /// Empty at the end of the stream.
    std::string receive(int socket) const;
    void send(int socket, std::string_view bytes) const;

private:
    int endNotice_;
    std::chrono::steady_clock::time_point deadline_;
};

} // namespace grantscope
