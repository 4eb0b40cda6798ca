#pragma once

#include <csignal>

namespace grantscope {

/// A thread or process that starts meanwhile takes no signal: not the operator's, and not the SIGPIPE of a
/// splice.
class SignalsBlocked {
public:
    SignalsBlocked() {
        sigset_t every;
        sigfillset(&every);
        ::pthread_sigmask(SIG_BLOCK, &every, &before_);
    }
    SignalsBlocked(const SignalsBlocked&) = delete;
    SignalsBlocked& operator=(const SignalsBlocked&) = delete;
    ~SignalsBlocked() { ::pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

private:
    sigset_t before_{};
};

} // namespace grantscope
