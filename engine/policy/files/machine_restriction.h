#pragma once

#include "engine/policy/inputs.h"

// The restrict file that an administrator has put on the machine, for every run of everyone.
namespace grantscope {

/// Reads the file and, if there is one, puts it first among the restrictions. Throws unless it is surely
/// absent or is sound. `loadPolicyInputs` calls this, and so must whoever makes the inputs of a run in
/// another way.
void bindToMachine(PolicyInputs& inputs);

/// Null if the machine has none.
const Restriction* machineRestrictionOf(const PolicyInputs& inputs);

} // namespace grantscope
