#pragma once

#include "engine/base/json.h"
#include "engine/policy/hosts/host_changes.h"
#include "engine/policy/hosts/host_explanation.h"

namespace grantscope::cli {

/// With the keys of a path's decision, and `host` and `port`.
Json toJson(const HostDecision& decision);
void printHostDecision(const Machine& machine, const HostDecision& decision);

Json hostRulesToJson(const HostRules& hosts);
void printHostRules(const PolicyView& policy);

/// Nothing if there are none.
void printHostChanges(const std::vector<HostChange>& changes);

} // namespace grantscope::cli
