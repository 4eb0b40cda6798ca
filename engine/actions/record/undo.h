#pragma once

#include "engine/actions/record/undone_marks.h"

namespace grantscope {

/// One line of what an undo does. A repository's files that fare alike are one.
struct UndoRow {
    UndoStep::Action action = UndoStep::Action::Leave;
    std::string path; ///< absolute
    bool isDirectory = false;
    std::string note; ///< why it is left alone, or where what it replaces goes
    bool expected = false;
};

std::string_view nameOf(UndoStep::Action action);

struct UndoReport {
    std::string workspace;
    std::vector<UndoRow> rows; ///< what is left alone comes first

    std::size_t count(UndoStep::Action action) const;
    bool changesAnything() const { return count(UndoStep::Action::Leave) < rows.size(); }
    /// Nothing is left alone but what undo never brings back.
    bool isComplete() const;
    /// Such as `It restored 2 paths and left 1 path alone.`
    std::string summary(bool applied) const;
};

/// What undoRun would do now. Both throw while a run is under way in the workspace.
UndoReport previewUndo(const ProjectState& project, const UndoRequest& request,
                       const RecordProgress& progress = {});

/// Takes back what the run changed. It leaves alone whatever has changed since, so all that it replaces is in
/// the run's record, and UndoRequest::redo brings that back. It follows no link. After a kill, repeat it.
UndoReport undoRun(const ProjectState& project, const UndoRequest& request,
                   const RecordProgress& progress = {});

} // namespace grantscope
