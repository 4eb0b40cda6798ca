#include "engine/sandbox/terminal/answer_keys.h"

#include <utility>

namespace grantscope {

bool AnswerKeys::take(std::string_view keys, Time now) {
    for (const char key : keys) {
        if (key == '\x03' || key == '\x04') { // Ctrl+C and Ctrl+D can only refuse, so they need no pause
            candidate_ = key;
            due_ = now;
            return true;
        }
        if (candidate_ && (key == '\r' || key == '\n')) {
            due_ = now;
            continue;
        }
        candidate_ = now >= stillUntil_ ? std::optional(key) : std::nullopt;
        due_ = now + pauseAfterAnswer;
        stillUntil_ = now + pauseBeforeAnswer;
    }
    return keys.empty() || candidate_.has_value();
}

std::optional<char> AnswerKeys::answer(Time now) {
    if (!candidate_ || now < due_)
        return std::nullopt;
    stillUntil_ = now; // the operator is attending to the question, and may press the next key at once
    return std::exchange(candidate_, std::nullopt);
}

} // namespace grantscope
