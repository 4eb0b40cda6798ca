#pragma once

#include "engine/base/json.h"
#include "engine/review/policy_diff.h"

namespace grantscope::cli {

Json toJson(const PolicyDiff& diff);

void printToolChanges(const std::vector<ToolChange>& changes);

void printTermChanges(const std::vector<TermChange>& changes);
void printPathChanges(const Machine& machine, const std::vector<PathChange>& changes);

} // namespace grantscope::cli
