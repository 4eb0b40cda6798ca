#pragma once

#include "engine/base/descriptor.h"
#include "engine/sandbox/plan/run_request.h"

namespace grantscope {

/// Where a run finds the proxy on its own loopback. The kernel picks no port this high for a program.
constexpr int proxyPort = 63128;

/// A port of this machine's loopback that leads to a server in the run.
struct PublishedPort {
    int ofMachine = 0;
    int ofRun = 0;
};

/// Throws Error for one that is misspelt, or that a run under this policy cannot have.
std::vector<PublishedPort> publishedPortsOf(const Policy& policy, const RunRequest& request);

/// Listens on 127.0.0.1, and on ::1 if the machine has it. Throws Error if the port is taken on either.
std::vector<Descriptor> claimPort(const PublishedPort& port);

} // namespace grantscope
