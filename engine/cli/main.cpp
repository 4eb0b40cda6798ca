#include "engine/cli/commands.h"

int main(int argc, char** argv) {
    using namespace grantscope::cli;
    CommandLine line;
    addExplainCommand(line);
    addRunCommand(line);
    addLearnCommand(line);
    addToolchainCommands(line);
    addCensusCommands(line);
    addPolicyShowCommand(line);
    addGrantCommands(line);
    addReviewCommands(line);
    addReportCommands(line);
    addCacheCommand(line);
    addDoctorCommand(line);
    return line.run(argc, argv);
}
