#pragma once

#include "engine/actions/record/run_history.h"
#include "model/compare/compared.h"

namespace grantscope {

/// Groups of hosts, refusals and changed files. Slow: it reads both records, and throws if one is damaged.
Compared comparedRuns(const PolicyView& policy, const ProjectState& project, const PastRun& before,
                      const PastRun& after);

} // namespace grantscope
