#pragma once

#include "engine/dialects/reading/ways_out.h"

namespace grantscope {

void flagCodexWaysOut(Reading& reading, const Channel& shell);

} // namespace grantscope
