#pragma once

#include "engine/policy/rules/rule_list.h"

#include <set>

namespace grantscope {

/// Protects what would make Git run a program on the host later, in every repository around the workspace.
/// Nothing that a run can change takes a protection away: each follows from files that are protected
/// themselves. `holdsWrites`: runs have layers and the gate, so their writes to hooks can wait for
/// acceptance.
void protectRepositories(const Machine& machine, const std::string& workspace, bool holdsWrites,
                         RuleList& list);

/// Among the protected files, the real paths of those that Git reads as configuration, with all that they
/// include.
std::set<std::string> gitConfigurationsIn(const std::vector<Rule>& rules);

} // namespace grantscope
