#pragma once

#include "model/compare/compared.h"

#include <QAbstractItemModel>

namespace grantscope {

/// A comparison as a tree of groups over their rows, with both sides on one row.
class ComparedModel : public QAbstractItemModel {
public:
    enum Column { What, Before, After, Verdict, Note, ColumnCount };
    enum { RowToneRole = FirstFreeRole }; ///< a Tone for the whole row, as an int

    using QAbstractItemModel::QAbstractItemModel;

    void show(ComparedPtr compared);

    /// Keeps the rows that hold `text`, or whose group does.
    void setFilter(const QString& text);

    /// Null for an invalid index.
    const ComparedRow* rowAt(const QModelIndex& index) const;

    /// By what the group's row says, and what the row beneath it does. With no `what`, its first change.
    QModelIndex find(const QString& group, const QString& what) const;

    /// The next row, or the previous, that is a change. It wraps around.
    QModelIndex changeBeside(const QModelIndex& from, bool forwards) const;

    /// Among those showing, from 1; 0 for a row that is no change.
    std::size_t changeNumber(const QModelIndex& index) const;
    std::size_t changeCount() const { return changes_.size(); }

    /// The groups that are not folded, from the top, for as long as at most `rowLimit` rows would show.
    QModelIndexList groupsToExpand(std::size_t rowLimit) const;

    QModelIndex index(int row, int column, const QModelIndex& parent = {}) const override;
    QModelIndex parent(const QModelIndex& child) const override;
    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& /*parent*/ = {}) const override { return ColumnCount; }
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
    struct ShownGroup {
        const ComparedGroup* group;
        std::vector<const ComparedRow*> rows;
    };

    /// The numbers of a group and of its row, which is -1 for the group's own. They sort from top to bottom.
    using Place = std::pair<int, int>;

    void rebuild();
    static Place placeOf(const QModelIndex& index);
    QModelIndex indexOf(Place place) const;

    ComparedPtr compared_;
    QString filter_;
    std::vector<ShownGroup> groups_;
    std::vector<Place> changes_;
};

} // namespace grantscope
