#include "engine/cli/run_signals.h"

#include <atomic>

namespace grantscope::cli {
namespace {

std::atomic<const RunControl*> signalTarget = nullptr;

bool followsAnotherInterrupt() {
    using Clock = std::chrono::steady_clock;
    static std::atomic<Clock::rep> last = 0;
    const Clock::rep now = Clock::now().time_since_epoch().count();
    const Clock::duration gap(now - last.exchange(now));
    // A program such as `timeout` signals both us and our group, at once.
    return gap > std::chrono::milliseconds(20) && gap < std::chrono::milliseconds(500);
}

void forwardSignal(int signal) {
    const RunControl* control = signalTarget;
    signal == SIGINT&& followsAnotherInterrupt() ? control->stop() : control->forward(signal);
}

} // namespace

SignalForwarding::SignalForwarding(const RunControl& control) {
    signalTarget = &control;
    std::signal(SIGPIPE, SIG_IGN);
    // Without SA_RESTART, so that a `kill` reaches us while we are stopped for the keyboard.
    struct sigaction forward {};
    forward.sa_handler = forwardSignal;
    for (const int signal :
         {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2, SIGTSTP, SIGCONT, SIGWINCH}) {
        ::sigaction(signal, nullptr, &before_[signal]);
        const bool underNohup = signal == SIGHUP && before_[signal].sa_handler == SIG_IGN;
        if (!underNohup)
            ::sigaction(signal, &forward, nullptr);
    }
}

SignalForwarding::~SignalForwarding() {
    for (const auto& [signal, action] : before_)
        ::sigaction(signal, &action, nullptr);
}

void passInterruptOn(const RunResult& result) {
    // Where we lead the session, no shell is around us, and our exit status says it all.
    if (result.interruptedByKey && ::getsid(0) != ::getpid())
        ::kill(0, SIGINT);
}

} // namespace grantscope::cli
