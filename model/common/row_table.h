#pragma once

#include "model/common/cell.h"

#include <QAbstractTableModel>
#include <vector>

namespace grantscope {

/// A table of plain value rows. A subclass names the columns and makes each cell on demand.
template <typename Row>
class RowTable : public QAbstractTableModel {
public:
    explicit RowTable(QStringList headings, QObject* parent = nullptr)
        : QAbstractTableModel(parent), headings_(std::move(headings)) {}

    int rowCount(const QModelIndex& parent = {}) const override {
        return parent.isValid() ? 0 : static_cast<int>(rows_.size());
    }

    int columnCount(const QModelIndex& parent = {}) const override {
        return parent.isValid() ? 0 : static_cast<int>(headings_.size());
    }

    QVariant headerData(int section, Qt::Orientation orientation, int role) const override {
        return orientation == Qt::Horizontal && role == Qt::DisplayRole ? headings_.value(section)
                                                                        : QVariant();
    }

    QVariant data(const QModelIndex& index, int role) const override {
        return index.isValid() ? cell(row(index.row()), index.column()).data(role) : QVariant();
    }

    const Row& row(int number) const { return rows_.at(static_cast<std::size_t>(number)); }
    const std::vector<Row>& rows() const { return rows_; }

    void setRows(std::vector<Row> rows) {
        beginResetModel();
        rows_ = std::move(rows);
        endResetModel();
    }

    /// As setRows, but views keep their selection and scroll position if `key` finds the same rows in the
    /// same order.
    template <typename Key>
    void updateRows(std::vector<Row> rows, Key key) {
        if (!std::ranges::equal(rows, rows_, {}, key, key))
            return setRows(std::move(rows));
        rows_ = std::move(rows);
        refreshAll();
    }

    void appendRows(const std::vector<Row>& rows) {
        if (rows.empty())
            return;
        beginInsertRows({}, rowCount(), rowCount() + static_cast<int>(rows.size()) - 1);
        rows_.insert(rows_.end(), rows.begin(), rows.end());
        endInsertRows();
    }

protected:
    virtual Cell cell(const Row& row, int column) const = 0;

    void refreshAll() {
        if (!rows_.empty())
            emit dataChanged(index(0, 0), index(rowCount() - 1, columnCount() - 1));
    }

private:
    QStringList headings_;
    std::vector<Row> rows_;
};

} // namespace grantscope
