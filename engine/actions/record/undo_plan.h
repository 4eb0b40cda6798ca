#pragma once

#include "engine/actions/record/record_store.h"

namespace grantscope {

struct UndoStep {
    /// Discard is only ever in a report, for a change that waited to be accepted.
    enum class Action { Restore, Remove, Leave, Discard };

    Action action = Action::Leave;
    std::string path;
    FileState now;
    FileState wanted;
    std::string why;        ///< for Leave: such as `it has changed since the run`
    bool expected = false;  ///< it is left by design, as a directory that can be rebuilt is
    bool setsAside = false; ///< what it replaces could not be kept, and so gets another name

    void leave(std::string reason, bool byDesign = false) {
        action = Action::Leave;
        why = std::move(reason);
        expected = byDesign;
    }
};

struct UndoRequest {
    std::string id;
    std::vector<std::string> only; ///< absolute paths, each with what lies beneath it; none means all
    bool redo = false;             ///< bring back what an undo replaced
};

/// What would take the workspace from the end of the run to its start, in the order of comesBeforeInTree. A
/// path that is already as wanted has no step, which is why a killed undo can simply be repeated. `now` is a
/// scan of the workspace.
std::vector<UndoStep> planUndo(const RunChanges& changes, const UndoRequest& request,
                               const WorkspaceSnapshot& now, ContentStore& contents, OpenedModes& modes,
                               ProgressPacer& progress);

} // namespace grantscope
