#include "gui/widgets/filtered_view.h"

#include "gui/widgets/actions.h"
#include "gui/widgets/theme.h"
#include "model/common/text.h"

#include <QLineEdit>
#include <QMenu>
#include <QSortFilterProxyModel>
#include <QTableView>
#include <QTreeView>
#include <QVBoxLayout>

namespace grantscope {

FilteredView::FilteredView(QAbstractItemView* view, QWidget* parent)
    : QWidget(parent), view_(view), filter_(new QLineEdit), counts_(new Label({}, Tone::Muted)),
      bar_(new QHBoxLayout), empty_(new EmptyState) {
    counts_->setObjectName("counts");
    filter_->setPlaceholderText(tr("Filter"));
    filter_->setAccessibleName(tr("Filter for %1").arg(view->accessibleName()));
    filter_->setClearButtonEnabled(true);
    filter_->addAction(themedIcon("filter", Tone::Muted), QLineEdit::LeadingPosition);
    connect(filter_, &QLineEdit::textChanged, this, [this](const QString& text) {
        if (proxy_ != nullptr)
            proxy_->setFilterFixedString(text.trimmed());
        emit filterChanged(text);
        updateCounts();
    });
    connect(filter_, &QLineEdit::returnPressed, view, [view] { view->setFocus(); });

    empty_->cover(view);
    empty_->setAttribute(Qt::WA_TransparentForMouseEvents);
    view->setContextMenuPolicy(Qt::CustomContextMenu);
    connect(view, &QWidget::customContextMenuRequested, this, &FilteredView::showMenu);

    bar_->addWidget(filter_, 1);
    bar_->addWidget(counts_);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->addLayout(bar_);
    layout->addWidget(view, 1);
    setTabOrder(filter_, view);
}

void FilteredView::setModel(QAbstractItemModel* model, bool sortable) {
    proxy_ = new QSortFilterProxyModel(this);
    proxy_->setSourceModel(model);
    proxy_->setFilterKeyColumn(-1);
    proxy_->setFilterCaseSensitivity(Qt::CaseInsensitive);
    proxy_->setRecursiveFilteringEnabled(true);
    proxy_->setSortRole(SortRole);
    setSelfFilteringModel(proxy_, [model] { return static_cast<std::size_t>(model->rowCount()); });
    if (auto* table = qobject_cast<QTableView*>(view_))
        table->setSortingEnabled(sortable);
    else if (auto* tree = qobject_cast<QTreeView*>(view_))
        tree->setSortingEnabled(sortable);
}

void FilteredView::setSelfFilteringModel(QAbstractItemModel* model, std::function<std::size_t()> total,
                                         std::function<std::size_t()> matching) {
    matching_ = std::move(matching);
    total_ = std::move(total);
    view_->setModel(model);
    watchModel();
    updateCounts();
}

void FilteredView::watchModel() {
    const QAbstractItemModel* model = view_->model();
    connect(model, &QAbstractItemModel::rowsInserted, this, &FilteredView::updateCounts);
    connect(model, &QAbstractItemModel::rowsRemoved, this, &FilteredView::updateCounts);
    connect(model, &QAbstractItemModel::modelReset, this, &FilteredView::updateCounts);
    connect(model, &QAbstractItemModel::modelReset, this, &FilteredView::currentChanged);
    connect(model, &QAbstractItemModel::dataChanged, this, [this] {
        if (current().isValid())
            emit currentChanged();
    });
    connect(view_->selectionModel(), &QItemSelectionModel::selectionChanged, this,
            &FilteredView::currentChanged);
    connect(view_->selectionModel(), &QItemSelectionModel::currentRowChanged, this,
            &FilteredView::currentChanged);
}

QModelIndex FilteredView::current() const {
    const QModelIndex index = view_->currentIndex();
    if (!view_->selectionModel()->isSelected(index))
        return {};
    return proxy_ != nullptr ? proxy_->mapToSource(index) : index;
}

QModelIndexList FilteredView::selectedRows() const {
    QModelIndexList rows = view_->selectionModel()->selectedRows();
    std::ranges::stable_sort(rows, {}, &QModelIndex::row);
    if (proxy_ != nullptr)
        for (QModelIndex& row : rows)
            row = proxy_->mapToSource(row);
    return rows;
}

void FilteredView::setCurrent(const QModelIndex& modelIndex) {
    view_->selectionModel()->setCurrentIndex(proxy_ != nullptr ? proxy_->mapFromSource(modelIndex)
                                                               : modelIndex,
                                             QItemSelectionModel::ClearAndSelect | QItemSelectionModel::Rows);
}

void FilteredView::addToBar(QWidget* control, bool leading) {
    bar_->insertWidget(leading ? bar_->indexOf(filter_) : -1, control);
}

void FilteredView::setEmptyMessage(const QString& title, const QString& text) {
    emptyTitle_ = title;
    emptyText_ = text;
    updateCounts();
}

void FilteredView::setSearching(bool searching) {
    searching_ = searching;
    updateCounts();
}

void FilteredView::updateCounts() {
    if (!total_)
        return;
    const auto shown = static_cast<std::size_t>(view_->model()->rowCount());
    const std::size_t total = total_();
    counts_->setText(tr("%1 of %2").arg(displayCount(matching_ ? matching_() : shown), displayCount(total)));
    empty_->setVisible(shown == 0);
    if (total > 0 && !filter_->text().isEmpty())
        empty_->setMessage({}, searching_ ? tr("Searching…") : tr("No row matches the filter."));
    else
        empty_->setMessage(emptyTitle_, emptyText_);
}

void FilteredView::showMenu(const QPoint& position) {
    const QModelIndex clicked = view_->indexAt(position);
    const QString value = (clicked.isValid() ? clicked : view_->currentIndex()).data().toString();
    auto* menu = new QMenu(this);
    menu->setAttribute(Qt::WA_DeleteOnClose);
    menu->addActions(view_->actions());
    menu->addSeparator();
    if (!value.isEmpty())
        menu->addAction(
            tr("Filter by “%1”").arg(withoutMnemonics(fontMetrics().elidedText(value, Qt::ElideMiddle, 300))),
            this, [this, value] { filter_->setText(value); });
    if (!filter_->text().isEmpty())
        menu->addAction(tr("Clear the filter"), filter_, &QLineEdit::clear);
    menu->popup(view_->viewport()->mapToGlobal(position));
}

} // namespace grantscope
