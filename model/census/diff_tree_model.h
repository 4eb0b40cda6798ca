#pragma once

#include "model/census/comparison.h"
#include "model/common/cell.h"

#include <QAbstractItemModel>

namespace grantscope {

/// A comparison as a tree of tools over their results and paths, with both sides on one row.
class DiffTreeModel : public QAbstractItemModel {
public:
    enum Column { Name, Mode, Before, After, Verdict, Risk, ColumnCount };
    enum { RowToneRole = FirstFreeRole }; ///< a Tone for the whole row, as an int

    /// What a row is about. `command` is null on a tool's row, and `path` on a result's.
    struct Subject {
        const ToolDiff* tool = nullptr;
        const CommandDiff* command = nullptr;
        const PathDiff* path = nullptr;
    };

    using QAbstractItemModel::QAbstractItemModel;

    void show(ComparisonPtr comparison);

    /// Keeps the rows whose tool or path holds `text`.
    void setFilter(bool changesOnly, const QString& text);

    Subject subject(const QModelIndex& index) const;

    /// The row about the same tool, mode and path as one of another comparison, if it is showing.
    QModelIndex find(const Subject& like) const;

    /// The next row, or the previous, that is a change. It wraps around.
    QModelIndex changeBeside(const QModelIndex& from, bool forwards) const;

    /// Among those showing, from 1; 0 for a row that is no change.
    std::size_t changeNumber(const QModelIndex& index) const;
    std::size_t changeCount() const { return changes_.size(); }

    /// The tools with changes beneath them, from the top, for as long as at most `rowLimit` rows would show.
    QModelIndexList rowsToExpand(std::size_t rowLimit) const;

    QModelIndex index(int row, int column, const QModelIndex& parent = {}) const override;
    QModelIndex parent(const QModelIndex& child) const override;
    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& /*parent*/ = {}) const override { return ColumnCount; }
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
    struct Node {
        Subject subject;
        std::size_t parent = 0;
        int row = 0;
        std::vector<std::size_t> children;
    };

    void rebuild();
    void addTool(const ToolDiff& tool);
    std::size_t addNode(std::size_t parent, const Subject& subject);
    QModelIndex indexOf(std::size_t node) const;
    const Node& nodeAt(const QModelIndex& index) const { return nodes_.at(index.internalId()); }

    ComparisonPtr comparison_;
    bool changesOnly_ = true;
    std::string filter_;
    std::vector<Node> nodes_{1};       ///< the root, then the rows that show, from top to bottom
    std::vector<std::size_t> changes_; ///< into nodes_, in order
};

/// Colour follows risk, not whether something came or went.
Tone toneOf(CensusRisk risk);

} // namespace grantscope
