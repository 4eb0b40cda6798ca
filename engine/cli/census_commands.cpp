#include "engine/cli/commands.h"

namespace grantscope::cli {

void addCensusCommands(CommandLine& /*line*/) {}

} // namespace grantscope::cli
