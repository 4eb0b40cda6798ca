#pragma once

#include "engine/review/snapshot/team_summary.h"
#include "model/common/row_table.h"

namespace grantscope {

using TeamSummaryPtr = std::shared_ptr<const TeamSummary>;

/// A row for each machine: its name, a column for each sandbox, its changes, its date and who signed it off.
class TeamModel : public QAbstractTableModel {
public:
    using QAbstractTableModel::QAbstractTableModel;

    /// It may be null.
    void show(TeamSummaryPtr summary);
    const TeamSummaryPtr& summary() const { return summary_; }

    /// Null for an invalid index.
    const TeamMachine* machineAt(const QModelIndex& index) const;
    /// The row of `user@machine`, or else the first.
    QModelIndex indexOfOwner(const std::string& owner) const;
    int changesColumn() const;
    /// For sizeColumns.
    QStringList samples() const;

    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
    Cell cell(const TeamMachine& machine, int column) const;
    QVariant sortKey(const TeamMachine& machine, int column) const;

    TeamSummaryPtr summary_;
};

/// What needs attention on one machine.
class AttentionModel : public RowTable<AttentionItem> {
public:
    explicit AttentionModel(QObject* parent);

    /// Keeps the summary, into which the items point.
    void show(TeamSummaryPtr summary, std::vector<AttentionItem> items);

protected:
    Cell cell(const AttentionItem& item, int column) const override;

private:
    TeamSummaryPtr summary_;
};

class SkippedSnapshotsModel : public RowTable<SkippedSnapshot> {
public:
    explicit SkippedSnapshotsModel(QObject* parent);

protected:
    Cell cell(const SkippedSnapshot& skipped, int column) const override;
};

} // namespace grantscope
