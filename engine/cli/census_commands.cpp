#include "engine/cli/commands.h"
#include "engine/cli/table_command.h"

namespace grantscope::cli {

void addCensusCommands(CommandLine& line) {
    addTableCommand(line);
}

} // namespace grantscope::cli
