#pragma once

#include "engine/policy/policy.h"
#include "engine/sandbox/plan/graft.h"

namespace grantscope {

/// A run cannot reach a directory service such as LDAP. For a user or group that is known only to one, these
/// show /etc/passwd and /etc/group with the missing line added.
std::vector<Graft> accountGrafts(const Policy& policy);

} // namespace grantscope
