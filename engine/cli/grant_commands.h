#pragma once

#include "engine/cli/command.h"

namespace grantscope::cli {

/// `grant add`, `grant remove` and `grant preview`.
void addGrantCommands(CommandLine& line);

} // namespace grantscope::cli
