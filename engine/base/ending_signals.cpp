#include "engine/base/ending_signals.h"

#include "engine/base/files.h"

#include <cerrno>

namespace grantscope {
namespace {

EndingSignals* livingEndingSignals = nullptr;

} // namespace

EndingSignals::EndingSignals(std::function<void()> onSignal) : onSignal_(std::move(onSignal)) {
    livingEndingSignals = this;
    for (const int signal : {SIGHUP, SIGINT, SIGQUIT, SIGPIPE, SIGTERM, SIGALRM, SIGUSR1, SIGUSR2}) {
        earlierHandlers_[signal] = std::signal(signal, handle);
        // As under nohup. A shell also has its background jobs ignore SIGINT, but one that is sent is meant.
        if (earlierHandlers_[signal] == SIG_IGN && signal != SIGINT)
            std::signal(signal, SIG_IGN);
    }
}

EndingSignals::~EndingSignals() {
    for (const auto& [signal, handler] : earlierHandlers_)
        std::signal(signal, handler);
    livingEndingSignals = nullptr;
}

void EndingSignals::handle(int signal) {
    EndingSignals& living = *livingEndingSignals;
    if (living.received_ != 0)
        return;
    const int interruptedErrno = errno;
    living.received_ = signal;
    writeAll(living.pipe_.writer.get(), "x");
    if (living.onSignal_)
        living.onSignal_();
    errno = interruptedErrno;
}

} // namespace grantscope
