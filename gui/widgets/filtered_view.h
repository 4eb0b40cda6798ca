#pragma once

#include "gui/widgets/empty_state.h"

#include <QAbstractItemView>

class QHBoxLayout;
class QLineEdit;
class QSortFilterProxyModel;

namespace grantscope {

/// A table or tree under a filter bar with shown and total counts. A row's menu has the view's actions, and
/// filters by the value clicked.
class FilteredView : public QWidget {
    Q_OBJECT

public:
    /// Takes a view from makeTable or makeTree.
    explicit FilteredView(QAbstractItemView* view, QWidget* parent = nullptr);

    /// Shows the model through a proxy that filters on every column and, if asked, sorts by SortRole.
    void setModel(QAbstractItemModel* model, bool sortable = true);

    /// For a model that filters by itself on filterChanged. `total` gives its row count before filtering,
    /// and `matching` the count after it, where that is not just the number of rows.
    void setSelfFilteringModel(QAbstractItemModel* model, std::function<std::size_t()> total,
                               std::function<std::size_t()> matching = {});

    QAbstractItemView* view() const { return view_; }
    QLineEdit* filterEdit() const { return filter_; }

    /// The current row's index in the model that was given; invalid unless it is selected.
    QModelIndex current() const;
    /// The same for each selected row, in the order shown.
    QModelIndexList selectedRows() const;
    void setCurrent(const QModelIndex& modelIndex);

    /// Puts a control in the bar, before the filter if `leading`, else at its end.
    void addToBar(QWidget* control, bool leading = false);

    /// Shown over the view while it has no rows and no filter.
    void setEmptyMessage(const QString& title, const QString& text);

    /// While more rows may yet match the filter, an empty view says so.
    void setSearching(bool searching);

    void updateCounts();

signals:
    void filterChanged(const QString& text);

    /// Also when the current row's data has changed, or it has gone.
    void currentChanged();

private:
    void watchModel();
    void showMenu(const QPoint& position);

    QAbstractItemView* view_;
    QLineEdit* filter_;
    Label* counts_;
    QHBoxLayout* bar_;
    EmptyState* empty_;
    QSortFilterProxyModel* proxy_ = nullptr;
    std::function<std::size_t()> total_;
    std::function<std::size_t()> matching_;
    bool searching_ = false;
    QString emptyTitle_;
    QString emptyText_;
};

} // namespace grantscope
