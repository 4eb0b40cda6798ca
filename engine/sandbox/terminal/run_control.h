#pragma once

#include "engine/base/process.h"

#include <mutex>

namespace grantscope {

struct TerminalSize {
    int rows = 40;
    int columns = 120;

    bool operator==(const TerminalSize&) const = default;
};

struct Answer {
    int question = 0;
    std::optional<std::size_t> choice; ///< of the question's; nothing refuses
};

/// Reaches a run from another thread. Use one for each run.
class RunControl {
public:
    RunControl();

    /// Takes a signal that we got, as the command would have. Safe in a signal handler.
    void forward(int signal) const;

    /// Asks the command to end, and kills it if it has not soon after. Safe in a signal handler.
    void stop() const;

    /// For Streams::Terminal.
    void type(std::string_view keys);
    void resize(TerminalSize size);

    /// One to a question that is no longer open is ignored.
    void answer(Answer answer);

    // For the supervisor.

    /// A byte for each request: a signal's number, or one of these.
    enum Request : unsigned char { Stop = 0, LookAgain = 255 };
    int requests() const { return pipe_.reader.get(); }

    std::string takeKeys() const;
    TerminalSize size() const;
    std::optional<Answer> takeAnswer() const;

private:
    Pipe pipe_;
    mutable std::mutex lock_;
    mutable std::string keys_;
    mutable std::optional<Answer> answer_;
    TerminalSize size_;
};

} // namespace grantscope
