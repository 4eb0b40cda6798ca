#pragma once

#include "engine/actions/record/change_rows.h"
#include "engine/actions/record/undo.h"
#include "model/common/row_table.h"

namespace grantscope {

/// The files that a run changed, riskiest first.
class ChangesModel : public RowTable<ChangeRow> {
public:
    ChangesModel() : RowTable({tr("Change"), tr("File"), tr("Note")}) {}

    void show(std::shared_ptr<const RunChanges> changes, std::vector<ChangeRow> rows);

    /// What the rows refer to; null while there are none.
    const std::shared_ptr<const RunChanges>& changes() const { return changes_; }

    const UndoneMarks& undone() const { return undone_; }
    void setUndone(UndoneMarks marks);

    /// After some have been accepted or discarded.
    void setHeld(std::vector<HeldChange> held);

    QString nameOf(const ChangeRow& row) const;

protected:
    Cell cell(const ChangeRow& row, int column) const override;

private:
    std::shared_ptr<const RunChanges> changes_;
    UndoneMarks undone_;
};

/// What an undo would do, or did.
class UndoRowsModel : public RowTable<UndoRow> {
public:
    UndoRowsModel() : RowTable({tr("Step"), tr("File"), tr("Note")}) {}

    void show(UndoReport report);

protected:
    Cell cell(const UndoRow& row, int column) const override;

private:
    std::string workspace_;
};

} // namespace grantscope
