#include "engine/cli/commands.h"

int main(int argc, char** argv) {
    using namespace grantscope::cli;
    CommandLine line;
    addExplainCommand(line);
    addToolchainCommands(line);
    addCensusCommands(line);
    addPolicyShowCommand(line);
    addReviewCommands(line);
    return line.run(argc, argv);
}
