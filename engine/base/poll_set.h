#pragma once

#include <algorithm>
#include <chrono>
#include <functional>
#include <optional>
#include <poll.h>
#include <vector>

namespace grantscope {

using Deadline = std::optional<std::chrono::steady_clock::time_point>;

inline Deadline earlierOf(const Deadline& one, const Deadline& other) {
    return one && other ? std::min(one, other) : one ? one : other;
}

/// One round of waiting: each part of the supervisor adds what it waits for, and what to do then.
class PollSet {
public:
    /// A descriptor of -1 is ignored.
    void add(int descriptor, std::function<void()> action, short events = POLLIN);

    /// Waits until something is ready, the deadline or a signal, and calls the actions in the order of
    /// adding.
    void serve(const Deadline& deadline);

private:
    std::vector<pollfd> watched_;
    std::vector<std::function<void()>> actions_;
};

} // namespace grantscope
