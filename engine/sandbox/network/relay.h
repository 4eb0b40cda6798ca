#pragma once

#include "engine/base/process.h"

#include <functional>
#include <poll.h>

namespace grantscope {

/// The bytes that go one way between two sockets that do not block.
class Flow {
public:
    Flow(int from, int to, std::string first = {}) : from_(from), to_(to), waiting_(std::move(first)) {}
    Flow(const Flow&) = delete;
    Flow& operator=(const Flow&) = delete;
    ~Flow();

    /// While it is set, bytes pass through it. It may throw Error, and gives false once it is needed no more.
    std::function<bool(std::string& bytes)> filter;

    /// Sends what the filter has held back, and all later bytes as they are.
    void dropFilter(std::string_view heldBack) {
        filter = nullptr;
        waiting_ += heldBack;
    }

    bool isOver() const { return over_; }
    pollfd awaited() const;
    /// Moves what can be moved without waiting. Throws Error if the source broke off.
    void advance();

private:
    bool holdsBytes() const { return !waiting_.empty() || piped_ > 0; }
    void takeIn();
    void giveOut();
    void considerPipe();

    int from_;
    int to_;
    std::string waiting_;
    std::size_t copied_ = 0;
    Pipe pipe_; ///< for a large transfer, which the kernel then moves without copying
    std::size_t piped_ = 0;
    bool over_ = false;
};

/// Serves both flows until both are over. Throws Error if one breaks or nothing moves for `idleLimit`, and
/// RunEnded once `endNotice` is readable.
void relay(Flow& outward, Flow& inward, int endNotice, std::chrono::milliseconds idleLimit);

} // namespace grantscope
