#pragma once

#include "engine/cli/command.h"

namespace grantscope::cli {

void addExplainCommand(CommandLine& line);
void addRunCommand(CommandLine& line);
void addRunsCommands(CommandLine& line);
void addLearnCommand(CommandLine& line);
void addSnapshotCommands(CommandLine& line);
void addCacheCommand(CommandLine& line);
void addDoctorCommand(CommandLine& line);
void addToolchainCommands(CommandLine& line);
void addCensusCommands(CommandLine& line);
void addPolicyShowCommand(CommandLine& line);
void addGrantCommands(CommandLine& line);
void addCheckCommand(CommandLine& line);
void addReviewCommands(CommandLine& line);
void addReportCommands(CommandLine& line);

} // namespace grantscope::cli
