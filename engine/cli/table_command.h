#pragma once

#include "engine/cli/command.h"

namespace grantscope::cli {

void addTableCommand(CommandLine& line);

} // namespace grantscope::cli
