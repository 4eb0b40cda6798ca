#pragma once

#include "engine/policy/rules/caches.h"

#include <string>
#include <vector>

// The lists of resources/policy/environment.json.
namespace grantscope {

/// The variables that pass from the operator's environment to a run.
const std::vector<std::string>& passedVariableNames();

/// The variables that every run is given, so that tools keep to places that it has.
Environment fixedVariables(const Machine& machine);

} // namespace grantscope
