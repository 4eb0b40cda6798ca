#pragma once

#include "engine/policy/policy.h"
#include "engine/sandbox/plan/graft.h"

// A server outside a run acts with all of the operator's rights, so a run may connect to its socket only with
// a write grant of that very socket. The run's own sockets always work.
namespace grantscope {

bool isSocketFile(const std::string& path);

/// Whether this machine has a socket at the real path, and no grant names it.
bool isUngrantedSocket(const Policy& policy, const std::string& realPath);

/// Whether a program of this machine has bound the socket at the real path.
bool isBoundSocket(const Policy& policy, const std::string& realPath);

/// The real paths of the sockets that write grants name.
std::vector<std::string> grantedSockets(const Policy& policy);

/// The sockets that this machine's programs have bound where a run can see them, and that no grant names.
std::vector<std::string> ungrantedSockets(const Policy& policy);

/// For a kernel whose Landlock cannot refuse a socket: an empty file to lay over each of those.
std::vector<Graft> socketCovers(const Policy& policy);

} // namespace grantscope
