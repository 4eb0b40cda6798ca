#pragma once

#include "engine/actions/project_state.h"
#include "engine/actions/record/change_rows.h"

// Reading a workspace's recorded runs.
namespace grantscope {

/// Newest first. It first finishes the records of killed runs.
std::vector<PastRun> recordedRuns(const ProjectState& project, const RecordProgress& progress = {});

/// The run that has this id, or whose id alone begins or ends with it; for an empty name, the last. Throws if
/// there is none.
PastRun findRun(const std::vector<PastRun>& runs, std::string_view name);

/// All that is recorded of one run.
struct RecordedRun {
    RecordedRun(const ProjectState& project, const PastRun& past);

    AccessTally tally{4 * RunRecord::keptRows};
    RunRecord record;
    RunChanges changes;
    std::vector<ChangeRow> rows;
};

/// Something that one of two runs did and the other did not.
struct RunDifference {
    enum class Subject { File, Refusal, Host };

    Subject subject = Subject::File;
    std::string path; ///< or `host:port`
    std::string what; ///< `added`, `read`, `reached` and the like
    bool inNew = false;

    auto operator<=>(const RunDifference&) const = default; // NOLINT(modernize-use-nullptr): a false alarm
};

std::string_view nameOf(RunDifference::Subject subject);

/// What only the newer did comes first.
std::vector<RunDifference> compareRuns(const RecordedRun& older, const RecordedRun& newer);

} // namespace grantscope
