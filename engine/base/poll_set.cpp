#include "engine/base/poll_set.h"

#include "engine/base/error.h"

#include <algorithm>
#include <cerrno>

namespace grantscope {

void PollSet::add(int descriptor, std::function<void()> action, short events) {
    if (descriptor < 0)
        return;
    watched_.push_back({descriptor, events, 0});
    actions_.push_back(std::move(action));
}

void PollSet::serve(const Deadline& deadline) {
    int wait = -1;
    if (deadline) {
        const auto left =
            std::chrono::ceil<std::chrono::milliseconds>(*deadline - std::chrono::steady_clock::now())
                .count();
        wait = static_cast<int>(std::clamp<decltype(left)>(left, 0, 60'000));
    }
    if (::poll(watched_.data(), watched_.size(), wait) < 0 && errno != EINTR)
        throwSystemError("poll");
    for (std::size_t i = 0; i < watched_.size(); ++i)
        if (watched_[i].revents != 0)
            actions_[i]();
}

} // namespace grantscope
