#include "engine/cli/commands.h"

namespace grantscope::cli {

void addToolchainCommands(CommandLine& /*line*/) {}

} // namespace grantscope::cli
