#pragma once

#include "engine/dialects/foreign_policy.h"
#include "engine/policy/inputs.h"

// What settings files say, as lines that do not depend on where the files lie or on which machine reads them.
namespace grantscope {

/// Of the policy files, the restrict files that were named, custom presets and kept specifications. Notes,
/// comments and the flags that grant or deny are left out, and so is the machine's own restrict file.
std::vector<std::string> writtenSettingsOf(const PolicyInputs& inputs);

/// Each file's scope and text.
std::vector<std::string> writtenSettingsOf(const ForeignPolicy& policy);

} // namespace grantscope
