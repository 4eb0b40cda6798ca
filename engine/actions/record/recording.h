#pragma once

#include "engine/actions/record/record_store.h"

#include <thread>

namespace grantscope {

/// The record of one run, from before its command starts until after it ends. If our process is killed in
/// between, whoever next opens the workspace's record finishes it, so that the run can still be undone.
class Recording {
public:
    /// Keeps the workspace as it is, and gives `record` its id. Whatever undo will be unable to bring back,
    /// it adds to `warnings`. Throws if nothing can be recorded, and RecordStopped if `progress` says so.
    Recording(const Policy& policy, RunRecord& record, const std::string& eventFile,
              std::vector<std::string>& warnings, const RecordProgress& progress,
              const RecordLimits& limits = {});

    /// Finds what has changed, and stores that with the record. If it throws, the record is finished later,
    /// as after a kill.
    RunChanges finish(RunRecord& record, const AccessTally& tally, const RecordProgress& progress);

private:
    ProjectState project_;
    RecordLimits limits_;
    std::optional<WorkspaceSnapshot> start_;
    std::int64_t began_ = 0;
    bool overlapped_ = false;
    Descriptor begun_; ///< locked while the run lasts
    std::jthread heartbeat_;
};

/// Finishes the records of runs whose process was killed. Gives whether some run is still under way.
bool finishKilledRecords(const ProjectState& project, RecordStore& store, const RecordLimits& limits,
                         ProgressPacer& progress);

} // namespace grantscope
