#pragma once

#include "model/common/cell.h"
#include "model/overview/findings_table.h"

#include <QAbstractTableModel>

namespace grantscope {

Tone toneOf(Concern concern);

/// A row for each finding and a column for each sandbox.
class FindingsTableModel : public QAbstractTableModel {
public:
    enum Column { Path, What, FirstSandbox };

    using QAbstractTableModel::QAbstractTableModel;

    void show(const Machine& machine, FindingsTable table);
    /// Notes, and files that only may hold a secret, have rows only on request.
    void setNotesShown(bool shown);
    std::size_t noteCount() const;

    const FindingsTable& table() const { return table_; }
    const FindingRow& row(int number) const { return *shown_.at(static_cast<std::size_t>(number)); }

    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
    void chooseRows();
    Cell cell(const FindingRow& finding, int column) const;

    std::unique_ptr<Machine> machine_;
    FindingsTable table_;
    std::vector<const FindingRow*> shown_;
    bool notesShown_ = false;
};

} // namespace grantscope
