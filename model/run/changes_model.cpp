#include "model/run/changes_model.h"

#include "model/common/text.h"

namespace grantscope {
namespace {

Tone toneOfRisk(ChangeRisk risk) {
    if (risk == ChangeRisk::Held || risk == ChangeRisk::Irreversible)
        return Tone::Bad;
    return risk == ChangeRisk::Steering      ? Tone::Warning
           : risk == ChangeRisk::Rebuildable ? Tone::Muted
                                             : Tone::Plain;
}

QString shownFileName(const std::string& path, const std::string& workspace, bool isDirectory) {
    return displayText(nameInWorkspace(path, workspace) + (isDirectory ? "/" : ""));
}

} // namespace

void ChangesModel::show(std::shared_ptr<const RunChanges> changes, std::vector<ChangeRow> rows) {
    changes_ = std::move(changes);
    undone_ = {};
    setRows(std::move(rows));
}

void ChangesModel::setUndone(UndoneMarks marks) {
    undone_ = std::move(marks);
    refreshAll();
}

void ChangesModel::setHeld(std::vector<HeldChange> held) {
    auto changes = std::make_shared<RunChanges>(*changes_);
    changes->held = std::move(held);
    changes_ = std::move(changes);
    updateRows(changeRows(*changes_), &ChangeRow::path);
}

QString ChangesModel::nameOf(const ChangeRow& row) const {
    return shownFileName(row.path, changes_->places.workspace, row.isDirectory);
}

Cell ChangesModel::cell(const ChangeRow& row, int column) const {
    const bool isUndone = row.risk != ChangeRisk::Held && undone_.covers(row.path);
    const bool isDecided = row.risk == ChangeRisk::Held && !row.waits;
    const Tone tone = isUndone || isDecided ? Tone::Muted : toneOfRisk(row.risk);
    if (column == 0)
        return {displayText(grantscope::nameOf(row.kind)), tone, tone == Tone::Bad || tone == Tone::Warning};
    if (column == 1)
        return {nameOf(row), isUndone ? Tone::Muted : Tone::Plain};
    return proseCell(isUndone ? tr("undone") : displayText(row.note),
                     tone == Tone::Plain ? Tone::Muted : tone);
}

void UndoRowsModel::show(UndoReport report) {
    workspace_ = std::move(report.workspace);
    setRows(std::move(report.rows));
}

Cell UndoRowsModel::cell(const UndoRow& row, int column) const {
    const bool left = row.action == UndoStep::Action::Leave;
    const Tone tone = !left ? Tone::Plain : row.expected ? Tone::Muted : Tone::Warning;
    if (column == 0)
        return {left ? tr("leave alone") : displayText(nameOf(row.action)), tone, tone == Tone::Warning};
    if (column == 1)
        return {shownFileName(row.path, workspace_, row.isDirectory)};
    return proseCell(displayText(row.note), tone == Tone::Plain ? Tone::Muted : tone);
}

} // namespace grantscope
