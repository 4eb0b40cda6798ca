#pragma once

#include "engine/base/process.h"

#include <csignal>

namespace grantscope {

/// While it lives, a signal that would end the program is only noted, so that the program can stop its work
/// and remove its scratch directories. There is one at a time.
class EndingSignals {
public:
    /// `onSignal` is called inside the handler, so it may do little more than write to a pipe.
    explicit EndingSignals(std::function<void()> onSignal = {});
    EndingSignals(const EndingSignals&) = delete;
    EndingSignals& operator=(const EndingSignals&) = delete;
    ~EndingSignals();

    /// The first that came, or 0.
    int received() const { return received_; }

    /// What a shell reports for a program that it ended.
    int exitStatus() const { return 128 + received_; }

    /// Readable once one has come.
    int notice() const { return pipe_.reader.get(); }

private:
    static void handle(int signal);

    std::function<void()> onSignal_;
    Pipe pipe_ = makePipe();
    volatile std::sig_atomic_t received_ = 0;
    std::map<int, void (*)(int)> earlierHandlers_;
};

} // namespace grantscope
