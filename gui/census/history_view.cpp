#include "gui/census/history_view.h"

#include "gui/widgets/actions.h"
#include "gui/widgets/cell_delegate.h"
#include "gui/widgets/filtered_view.h"
#include "gui/widgets/focus.h"
#include "gui/widgets/message_bar.h"
#include "gui/widgets/theme.h"

#include <QAbstractButton>
#include <QApplication>
#include <QHeaderView>
#include <QPainter>
#include <QStackedWidget>
#include <QTableView>
#include <QVBoxLayout>

namespace grantscope {
namespace {

// A tile in the colour of the cell's riskiest change, with its icon and word.
class HistoryTileDelegate : public QStyledItemDelegate {
public:
    explicit HistoryTileDelegate(CensusTimelineModel* model) : QStyledItemDelegate(model), model_(*model) {}

    void paint(QPainter* painter, const QStyleOptionViewItem& option,
               const QModelIndex& index) const override {
        const auto tone = static_cast<Tone>(index.data(ToneRole).toInt());
        const QRect tile = option.rect.adjusted(3, 2, -3, -2);
        const int icon = option.fontMetrics.ascent() - 1;
        painter->save();
        if (index.column() == model_.picked())
            painter->fillRect(
                option.rect,
                option.palette.color(QPalette::Highlight).lighter(isDark(option.palette) ? 70 : 160));
        painter->setRenderHint(QPainter::Antialiasing);
        painter->setPen(!option.state.testFlag(QStyle::State_Selected) ? QPen(Qt::NoPen)
                        : option.state.testFlag(QStyle::State_HasFocus)
                            ? QPen(option.palette.color(QPalette::Highlight), 2)
                            : QPen(toneColour(Tone::Muted, option.palette), 1));
        const bool measured = model_.cell(index).state >= TimelineCell::State::First;
        painter->setBrush(measured ? toneFill(tone, option.palette) : option.palette.color(QPalette::Base));
        painter->drawRoundedRect(tile, 4, 4);
        if (tone != Tone::Muted)
            themedIcon(tone == Tone::Info ? "info" : "alert", tone)
                .paint(painter, QRect(tile.left() + 7, tile.center().y() - icon / 2 + 1, icon, icon));
        painter->setPen(toneColour(tone, option.palette));
        painter->drawText(tile.adjusted(tone == Tone::Muted ? 7 : icon + 12, 0, 0, 0), Qt::AlignVCenter,
                          index.data().toString());
        painter->restore();
    }

private:
    const CensusTimelineModel& model_;
};

} // namespace

CensusHistoryView::CensusHistoryView(Session& session, const QList<QAction*>& firstSteps)
    : session_(session), model_(new CensusTimelineModel(this)), grid_(new QTableView),
      stack_(new QStackedWidget), notes_(new MessageBar), hint_(new Label({}, Tone::Muted)),
      story_((new Label)->wrapped()->selectable()) {
    grid_->setAccessibleName(tr("Tools by date"));
    filtered_ = new FilteredView(grid_);
    filtered_->setObjectName("censusHistory");
    filtered_->setSelfFilteringModel(model_, [this] { return model_->timeline().tools.size(); });
    filtered_->addToBar(hint_, true);
    filtered_->setEmptyMessage({}, tr("Reading the history…"));
    hint_->setObjectName("historyHint");
    story_->setObjectName("historyStory");
    story_->setAlignment(Qt::AlignTop);
    story_->setMinimumHeight(fontMetrics().lineSpacing() * 2);
    setUpGrid();
    connect(filtered_, &FilteredView::filterChanged, this, [this](const QString& text) {
        model_->setFilter(text);
        selectNewest();
    });
    connect(filtered_, &FilteredView::currentChanged, this, &CensusHistoryView::showCell);
    connect(&session, &Session::policyChanged, this, &CensusHistoryView::refresh);

    auto* filled = new QWidget;
    auto* column = new QVBoxLayout(filled);
    column->setContentsMargins({});
    column->addWidget(filtered_, 1);
    column->addWidget(story_);
    passFocus(filled, grid_);
    stack_->addWidget(filled);
    stack_->addWidget(
        new EmptyState(tr("This machine has no census yet"),
                       tr("Measure it before and after an upgrade, to see which programs its tools "
                          "newly start, which paths they read and which hosts they try."),
                       firstSteps));
    passFocus(stack_->widget(1), stack_->widget(1)->findChild<QAbstractButton*>());
    passFocus(this, filled);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(0, 8, 0, 0);
    layout->addWidget(stack_, 1);
    layout->addWidget(notes_);
}

void CensusHistoryView::setUpGrid() {
    grid_->setItemDelegate(new HistoryTileDelegate(model_));
    grid_->setSelectionMode(QAbstractItemView::SingleSelection);
    grid_->setEditTriggers(QAbstractItemView::NoEditTriggers);
    grid_->setHorizontalScrollMode(QAbstractItemView::ScrollPerPixel);
    grid_->setTabKeyNavigation(false);
    grid_->setShowGrid(false);
    grid_->setCornerButtonEnabled(false);
    for (QHeaderView* header : {grid_->horizontalHeader(), grid_->verticalHeader()}) {
        header->setSectionResizeMode(QHeaderView::Fixed);
        header->setHighlightSections(false);
        header->setDefaultAlignment(Qt::AlignLeft | Qt::AlignVCenter);
    }
    const int tile = CellDelegate::badgeColumnWidth(fontMetrics(), tr("new program "));
    grid_->horizontalHeader()->setMinimumSectionSize(tile);
    grid_->horizontalHeader()->setSectionResizeMode(QHeaderView::Stretch);
    grid_->verticalHeader()->setDefaultSectionSize(CellDelegate::rowHeight(fontMetrics()) + 2);
    grid_->verticalHeader()->setMinimumWidth(fontMetrics().averageCharWidth() * 18);
    grid_->verticalHeader()->setMaximumWidth(fontMetrics().averageCharWidth() * 40);

    connect(grid_->horizontalHeader(), &QHeaderView::sectionClicked, this,
            [this](int column) { pick(column, {}); });
    connect(grid_, &QAbstractItemView::clicked, this,
            [this](const QModelIndex& cell) { pick(cell.column(), cell); });
    connect(grid_, &QAbstractItemView::doubleClicked, this, &CensusHistoryView::openCell);
    const auto addKey = [this](const char* name, const QString& text, const QList<QKeySequence>& keys,
                               const std::function<void()>& act) {
        QAction* action = makeAction(grid_, name, text, {}, act);
        action->setShortcuts(keys);
        action->setShortcutContext(Qt::WidgetShortcut);
    };
    addKey("openCensusCell", tr("Show this change"), {Qt::Key_Return, Qt::Key_Enter},
           [this] { openCell(filtered_->current()); });
    addKey("pickCensus", tr("Pick this date to compare"), {Qt::Key_Space}, [this] {
        if (const QModelIndex cell = grid_->currentIndex(); cell.isValid())
            pick(cell.column(), cell);
    });
    addKey("dropCensusPick", tr("Drop the pick"), {Qt::Key_Escape}, [this] { setPicked(-1); });
}

void CensusHistoryView::showEvent(QShowEvent* event) {
    QWidget::showEvent(event);
    refresh();
}

void CensusHistoryView::showExample() {
    example_ = true;
    refresh();
}

void CensusHistoryView::refresh() {
    if (!isVisible() || !session_.policy())
        return;
    job_.start([policy = session_.policy(), known = model_->timeline().censuses, example = example_](
                   const std::stop_token& /*stop*/) { return CensusTimeline::load(*policy, known, example); },
               [this](CensusTimeline timeline) { showTimeline(std::move(timeline)); },
               [this](const QString& message) {
                   model_->show({});
                   filtered_->setEmptyMessage({}, {});
                   notes_->showMessage(Tone::Bad, message);
               });
}

void CensusHistoryView::showTimeline(CensusTimeline timeline) {
    const bool same = std::ranges::equal(timeline.censuses, model_->timeline().censuses, {},
                                         &ComparedSide::source, &ComparedSide::source);
    const QModelIndex current = grid_->currentIndex();
    const bool focused = isAncestorOf(QApplication::focusWidget());
    timeline.notes.isEmpty() ? notes_->clear() : notes_->showMessage(Tone::Info, timeline.notes.join('\n'));
    stack_->setCurrentIndex(timeline.censuses.empty() ? 1 : 0);
    passFocus(this, stack_->currentWidget());
    if (focused && !same)
        stack_->currentWidget()->setFocus();
    const int picked = same ? model_->picked() : -1;
    model_->show(std::move(timeline));
    setPicked(picked);
    filtered_->setEmptyMessage({}, tr("These censuses measured no tool."));
    if (same && current.isValid())
        grid_->setCurrentIndex(model_->index(current.row(), current.column()));
    else
        selectNewest();
}

// Of the top row, which is the most urgent, the newest of its riskiest cells.
void CensusHistoryView::selectNewest() {
    QModelIndex best = model_->index(0, model_->columnCount() - 1);
    if (!best.isValid())
        return;
    grid_->scrollTo(best);
    for (int column = best.column() - 1; column >= 0; --column)
        if (const QModelIndex cell = model_->index(0, column);
            model_->cell(cell).risk < model_->cell(best).risk)
            best = cell;
    grid_->setCurrentIndex(best);
}

void CensusHistoryView::setPicked(int column) {
    model_->setPicked(column);
    grid_->viewport()->update();
    hint_->setText(model_->columnCount() < 2 ? tr("Measure again to see what changes")
                   : column < 0              ? tr("Pick two dates to compare them: click, or press Space")
                                             : tr("Now pick the date to compare it with"));
    hint_->setMinimumWidth(std::max(hint_->minimumWidth(), hint_->sizeHint().width()));
}

void CensusHistoryView::pick(int column, const QModelIndex& cell) {
    const int first = model_->picked();
    setPicked(first < 0 && model_->columnCount() > 1 ? column : -1);
    if (first < 0 || first == column)
        return;
    const std::vector<ComparedSide>& censuses = model_->timeline().censuses;
    emit comparisonRequested(censuses.at(static_cast<std::size_t>(std::min(first, column))),
                             censuses.at(static_cast<std::size_t>(std::max(first, column))),
                             cell.isValid() ? model_->tool(cell.row()).tool : std::string());
}

void CensusHistoryView::openCell(const QModelIndex& cell) {
    if (!cell.isValid() || model_->cell(cell).state != TimelineCell::State::Compared)
        return;
    setPicked(static_cast<int>(model_->cell(cell).earlier));
    pick(cell.column(), cell);
}

void CensusHistoryView::showCell() {
    const QModelIndex cell = filtered_->current();
    story_->setText(cell.isValid() ? model_->describe(cell) : QString());
}

} // namespace grantscope
