#pragma once

#include "engine/sandbox/supervise/run.h"

#include <csignal>
#include <map>

namespace grantscope::cli {

/// While it lives, our signals go to the command. Two SIGINTs within half a second stop the run.
class SignalForwarding {
public:
    explicit SignalForwarding(const RunControl& control);
    SignalForwarding(const SignalForwarding&) = delete;
    SignalForwarding& operator=(const SignalForwarding&) = delete;
    ~SignalForwarding();

private:
    std::map<int, struct sigaction> before_;
};

/// If Ctrl+C ended the command on its own terminal, ends our job too, so that a loop or script around us
/// stops.
void passInterruptOn(const RunResult& result);

} // namespace grantscope::cli
