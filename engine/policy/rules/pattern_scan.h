#pragma once

#include "engine/policy/inputs.h"
#include "engine/policy/rules/rule_list.h"

namespace grantscope {

constexpr std::size_t patternNameLimit = 2'000'000;
constexpr std::size_t patternMatchLimit = 10'000;

/// Adds a denial for each path that matches one of the list's patterns now. `**` searches only where some
/// root admits. Past either limit it adds an obstacle, so that nothing runs.
void addPatternMatches(const PolicyInputs& inputs, RuleList& list);

} // namespace grantscope
