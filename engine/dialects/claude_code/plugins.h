#pragma once

#include "engine/dialects/reading/ways_out.h"

namespace grantscope {

/// Flags each plugin that the settings switch on as a way out, with what its files show that it runs.
void flagClaudePlugins(Reading& reading, const std::vector<Setting>& layers);

} // namespace grantscope
