#pragma once

#include "engine/dialects/reading/ways_out.h"

namespace grantscope {

/// Removes the variables that `parent`'s list `credentials.envVars` denies or masks as a whole. Claude Code
/// has the same list under `sandbox`.
void withholdAsRuntime(CommandVariables& variables, const Setting& parent);

void flagRuntimeWaysOut(Reading& reading, const Channel& shell);

} // namespace grantscope
