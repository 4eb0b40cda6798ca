#include "gui/widgets/item_views.h"

#include "gui/widgets/actions.h"
#include "gui/widgets/cell_delegate.h"
#include "gui/widgets/column_header.h"

#include <QClipboard>
#include <QGuiApplication>

namespace grantscope {
namespace {

ColumnHeader* headerOf(const QAbstractItemView* view) {
    const auto* table = qobject_cast<const QTableView*>(view);
    return static_cast<ColumnHeader*>(table != nullptr ? table->horizontalHeader()
                                                       : qobject_cast<const QTreeView*>(view)->header());
}

// A line for each, with tabs between the columns that show.
QString selectedRowsAsText(const QAbstractItemView* view) {
    constexpr qsizetype mostRows = 100'000;
    const QHeaderView* header = headerOf(view);
    QItemSelection selection = view->selectionModel()->selection();
    std::ranges::sort(selection, {}, [view](const QItemSelectionRange& range) {
        return view->visualRect(range.topLeft()).top();
    });
    QStringList lines;
    for (const QItemSelectionRange& range : selection) {
        for (int row = range.top(); row <= range.bottom(); ++row) {
            if (lines.size() == mostRows)
                return lines.join('\n') + QObject::tr("\n(only the first %1 rows were copied)").arg(mostRows);
            QStringList cells;
            for (int column = 0; column < header->count(); ++column)
                if (!header->isSectionHidden(column))
                    cells << view->model()->index(row, column, range.parent()).data().toString();
            lines << cells.join('\t');
        }
    }
    return lines.join('\n');
}

void setUpView(QAbstractItemView* view, const QString& accessibleName) {
    view->setAccessibleName(accessibleName);
    view->setItemDelegate(new CellDelegate(view));
    view->setSelectionBehavior(QAbstractItemView::SelectRows);
    view->setSelectionMode(QAbstractItemView::ExtendedSelection);
    view->setEditTriggers(QAbstractItemView::NoEditTriggers);
    view->setHorizontalScrollMode(QAbstractItemView::ScrollPerPixel);
    view->setTabKeyNavigation(false);
    view->setAlternatingRowColors(true);
    view->setContextMenuPolicy(Qt::ActionsContextMenu);

    QHeaderView* header = headerOf(view);

    header->setSortIndicator(-1, Qt::AscendingOrder);

    QAction* copy = makeAction(view, "copyRows", QObject::tr("&Copy rows"), QKeySequence::Copy);
    copy->setShortcutContext(Qt::WidgetShortcut);
    QObject::connect(copy, &QAction::triggered, view,
                     [view] { QGuiApplication::clipboard()->setText(selectedRowsAsText(view)); });
}

} // namespace

QTableView* makeTable(const QString& accessibleName) {
    auto* table = new QTableView;
    table->setHorizontalHeader(new ColumnHeader);
    setUpView(table, accessibleName);
    table->setShowGrid(false);
    table->setWordWrap(false);
    QHeaderView* rows = table->verticalHeader();
    rows->hide();
    rows->setSectionResizeMode(QHeaderView::Fixed);
    rows->setMinimumSectionSize(1);
    rows->setDefaultSectionSize(CellDelegate::rowHeight(table->fontMetrics()));
    return table;
}

QTreeView* makeTree(const QString& accessibleName) {
    auto* tree = new QTreeView;
    tree->setHeader(new ColumnHeader);
    setUpView(tree, accessibleName);
    tree->setUniformRowHeights(true);
    return tree;
}

void sizeColumns(QAbstractItemView* view, const QStringList& samples) {
    constexpr int padding = 14;
    const QFontMetrics metrics = view->fontMetrics();
    std::vector<ColumnHeader::Column> columns;
    columns.reserve(static_cast<std::size_t>(samples.size()));
    for (int column = 0; column < samples.size(); ++column) {
        const QString& sample = samples[column];
        const int heading =
            metrics.horizontalAdvance(view->model()->headerData(column, Qt::Horizontal).toString()) + padding;
        const int content = sample.startsWith('*') ? CellDelegate::badgeColumnWidth(metrics, sample.mid(1))
                                                   : metrics.horizontalAdvance(sample) + padding;
        using Kind = ColumnHeader::Kind;
        const Kind kind = sample.isEmpty()            ? Kind::Stretching
                          : sample.front().isDigit()  ? Kind::Number
                          : sample.front().isLetter() ? Kind::Words
                                                      : Kind::Firm;
        columns.push_back({kind, std::max(heading, content), heading});
    }
    headerOf(view)->setColumns(std::move(columns));
}

} // namespace grantscope
