#pragma once

#include <chrono>
#include <optional>
#include <string_view>

namespace grantscope {

/// How long a question must have been on view, and the keyboard still, before anything can answer it.
constexpr std::chrono::milliseconds pauseBeforeAnswer{700};
constexpr std::chrono::milliseconds pauseAfterAnswer{400};

/// Tells an answer from the keys of someone who is still typing to the command. An answer is one key by
/// itself: after a pause, and followed by Enter or by another pause.
class AnswerKeys {
public:
    using Time = std::chrono::steady_clock::time_point;

    explicit AnswerKeys(Time asked) : stillUntil_(asked + pauseBeforeAnswer) {}

    /// Gives false if the keys are ignored.
    bool take(std::string_view keys, Time now);

    /// When to call `answer`, while a key waits to be confirmed.
    std::optional<Time> due() const { return candidate_ ? std::optional(due_) : std::nullopt; }
    std::optional<char> answer(Time now);

private:
    Time stillUntil_;
    Time due_;
    std::optional<char> candidate_;
};

} // namespace grantscope
