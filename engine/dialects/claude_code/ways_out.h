#pragma once

#include "engine/dialects/reading/ways_out.h"

namespace grantscope {

void flagClaudeCodeWaysOut(Reading& reading, const Channel& shell);

} // namespace grantscope
