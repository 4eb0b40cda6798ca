#include "engine/actions/do_run.h"
#include "engine/cli/commands.h"

#include <cstdio>
#include <cstdlib>
#include <future>

int main(int argc, char** argv) {
    using namespace grantscope::cli;
    CommandLine line;
    // Describing the other commands would add a millisecond to every run.
    if (argc > 1 && std::string_view(argv[1]) == "run") {
        const std::future<void> prepared = std::async(grantscope::prepareForRun);
        addRunCommand(line);
        const int status = line.run(argc, argv);
        // Freeing the built-in lists would add half a millisecond more.
        std::fflush(nullptr);
        std::quick_exit(status);
    }
    addExplainCommand(line);
    addRunCommand(line);
    addRunsCommands(line);
    addLearnCommand(line);
    addToolchainCommands(line);
    addCensusCommands(line);
    addPolicyShowCommand(line);
    addGrantCommands(line);
    addCheckCommand(line);
    addReviewCommands(line);
    addReportCommands(line);
    addSnapshotCommands(line);
    addCacheCommand(line);
    addDoctorCommand(line);
    return line.run(argc, argv);
}
