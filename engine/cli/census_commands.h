#pragma once

#include "engine/census/report.h"
#include "engine/cli/command.h"

namespace grantscope::cli {

/// A report's file or, where no file has that name, `published`, `example`, `latest`, `previous`, a
/// baseline or a date of the history. Prints its warnings.
CensusReport openCensus(const Invocation& invocation, const std::string& name);

/// Throws for a name that is no mode.
CensusMode parseCensusMode(std::string_view name);

/// The matrix of tools and modes, and which tools depend on the two directories.
void printCensus(const Invocation& invocation, const CensusReport& report);

void addTableCommand(CommandLine& line);
void addCensusRunCommand(CommandLine& line, CLI::App& census);
void addCensusShowCommand(CommandLine& line, CLI::App& census);
void addCensusDiffCommand(CommandLine& line, CLI::App& census);
void addCensusNeedsCommands(CommandLine& line, CLI::App& census);
void addCensusHistoryCommands(CommandLine& line, CLI::App& census);
void addCensusOwnCommands(CommandLine& line, CLI::App& census);

constexpr const char* censusFileHelp = "A report, a baseline, a date of the history, or latest, previous, "
                                       "published, example, example-before or example-after";

} // namespace grantscope::cli
