#pragma once

#include "engine/actions/record/record_store.h"

namespace grantscope {

/// Takes snapshots with their contents. Only what has changed since an earlier one is read.
class SnapshotTaker {
public:
    SnapshotTaker(RecordStore& store, const Machine& machine, const RecordLimits& limits,
                  ProgressPacer& progress)
        : store_(store), machine_(machine), limits_(limits), progress_(progress) {}

    /// Before a run under the policy. It becomes the store's index.
    WorkspaceSnapshot before(const Policy& policy, const std::string& eventFile);

    /// After a run that began at `began`: what differs from `start`. The new snapshot becomes the index.

    RunChanges changesSince(const WorkspaceSnapshot& start, std::int64_t began);

private:
    using Denial = std::function<bool(const std::string&)>;

    void keepContents(WorkspaceSnapshot& now, const WorkspaceSnapshot& earlier, OpenedModes& modes,
                      const Denial& isDenied);

    RecordStore& store_;
    const Machine& machine_;
    const RecordLimits& limits_;
    ProgressPacer& progress_;
};

/// Opens a regular file of the workspace to read it, whatever its mode. It follows no link and never blocks.
Descriptor openRecordedFile(const PathState& file, OpenedModes& modes);

} // namespace grantscope
