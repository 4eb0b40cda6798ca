#pragma once

#include "engine/policy/rules/writable_ground.h"

namespace grantscope {

/// Where the helpers lie that were built or installed with this program. Start one through trustedHelper.
std::string helperDirectory();

/// Protects those of Grantscope's programs that lie where runs write, as in a checkout that is the workspace.
void protectOwnPrograms(const WritableGround& ground, RuleList& list);

} // namespace grantscope
