#include "engine/cli/commands.h"

namespace grantscope::cli {

void addReviewCommands(CommandLine& /*line*/) {}

} // namespace grantscope::cli
