#pragma once

#include "engine/actions/record/run_history.h"
#include "engine/actions/record/undo.h"

// What the `runs` commands print.
namespace grantscope::cli {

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
