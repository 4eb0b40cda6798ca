#pragma once

#include "engine/actions/record/run_history.h"
#include "engine/actions/record/undo.h"
#include "engine/cli/command.h"

// What the `runs` commands print.
namespace grantscope::cli {

std::string shownName(const Machine& machine, const std::string& workspace, const std::string& path);
/// A `--path` starts at the current directory, or at the workspace if that lies elsewhere.
std::string pathFromHere(const Invocation& call, const std::string& workspace, const std::string& name);
bool operatorAgrees(const char* question);
void printDiff(std::string_view diff);

void printRunList(const ProjectState& project, const std::vector<PastRun>& runs, bool json);

void printRecordedRun(const ProjectState& project, const std::string& workspace, const RecordedRun& run,
                      bool withDiffs, bool json);

void printRunDifferences(const Machine& machine, const std::string& workspace, const RunRecord& older,
                         const RunRecord& newer, const std::vector<RunDifference>& differences, bool json);

Json undoToJson(const std::string& id, const UndoReport& report, bool applied);
void printUndoRows(const UndoReport& report, bool onlyLeftAlone);
void printUndoOutcome(const UndoRequest& request, const UndoReport& report, bool applied,
                      const std::vector<PastRun>& runs);

} // namespace grantscope::cli
