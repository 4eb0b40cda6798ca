#pragma once

#include "engine/sandbox/events/access_tally.h"
#include "engine/sandbox/plan/run_plan.h"

namespace grantscope {

/// The refusals that pass the skeleton by, as far as the command's output tells of them: writes to read-only
/// places, sockets, devices, the host's files in /tmp, and direct connections. Each is one that the policy
/// does make and that `seen` has no row for. Output is no proof, so each is marked `fromOutput`.
std::vector<AccessEvent> refusalsInOutput(const PreparedRun& run, std::string_view output,
                                          const AccessTally& seen);

} // namespace grantscope
