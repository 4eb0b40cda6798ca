#pragma once

#include "engine/actions/record/record_limits.h"

#include <chrono>

namespace grantscope {

/// Passes progress on five times a second, so that a quick step says nothing.
class ProgressPacer {
public:
    explicit ProgressPacer(RecordProgress progress) : progress_(std::move(progress)) {}

    /// Calls `words()` only when a report is due. Throws RecordStopped.
    template <typename Words>
    void report(Words words) {
        const auto now = std::chrono::steady_clock::now();
        if (!progress_ || now - last_ < std::chrono::milliseconds(200))
            return;
        last_ = now;
        if (!progress_(words()))
            throw RecordStopped();
    }

private:
    RecordProgress progress_;
    std::chrono::steady_clock::time_point last_ = std::chrono::steady_clock::now();
};

} // namespace grantscope
