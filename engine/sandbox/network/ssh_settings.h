#pragma once

#include "engine/policy/policy.h"
#include "engine/sandbox/plan/graft.h"

namespace grantscope {

/// SSH refuses to include a file that belongs to neither root nor its user, and in a run root's files seem to
/// belong to nobody. These show the machine's /etc/ssh/ssh_config.d as the operator's own.
std::vector<Graft> sshSettingsGrafts(const Policy& policy);

} // namespace grantscope
