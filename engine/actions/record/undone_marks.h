#pragma once

#include "engine/actions/record/undo_plan.h"

namespace grantscope {

/// Which of a run's changes have been undone and not redone. It is for showing: undo itself looks at the
/// files.
class UndoneMarks {
public:
    UndoneMarks() = default;
    UndoneMarks(const ProjectState& project, const std::string& id);

    /// The run was undone as a whole, though some of its files may have been left alone.
    bool whole() const { return covers("/"); }
    bool covers(std::string path) const;

    /// Notes an undo or redo that has just taken these steps. A full disk loses only the marks.
    void saveAfter(const UndoRequest& request, const RunChanges& changes, const std::vector<UndoStep>& steps,
                   const RecordStore& store);

private:
    std::map<std::string, bool> marks_; ///< the nearest one at or above a path holds for it
};

} // namespace grantscope
