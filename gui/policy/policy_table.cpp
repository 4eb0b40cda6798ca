#include "gui/policy/policy_table.h"

#include "gui/widgets/actions.h"
#include "gui/widgets/cell_delegate.h"
#include "gui/widgets/item_views.h"
#include "gui/widgets/theme.h"
#include "model/common/text.h"

#include <QActionGroup>
#include <QHBoxLayout>
#include <QKeyEvent>
#include <QLineEdit>
#include <QPainter>
#include <QScopedValueRollback>
#include <QToolButton>

namespace grantscope {
namespace {

constexpr int levelWidth = 16;

// Where a line's text starts, after its indent and the mark that folds it.
int textStartOf(const PolicyLine& line) {
    return levelWidth * (line.group != nullptr ? 1 : line.depth + 1) + 2;
}

class PolicyLineDelegate : public CellDelegate {
public:
    PolicyLineDelegate(const PolicyTableModel& model, QObject* parent)
        : CellDelegate(parent), model_(model) {}

    void paint(QPainter* painter, const QStyleOptionViewItem& option,
               const QModelIndex& index) const override {
        const PolicyLine& line = model_.line(index.row());
        QStyleOptionViewItem cell = option;
        if (option.state.testFlag(QStyle::State_Selected))
            painter->fillRect(option.rect, selectionFill(option.palette));
        else if (line.row == nullptr)
            painter->fillRect(option.rect, option.palette.window());
        if (line.row == nullptr && index.row() > 0)
            painter->fillRect(QRect(option.rect.topLeft(), QSize(option.rect.width(), 1)),
                              lineColour(option.palette));
        if (index.column() == PolicyTableModel::Path) {
            cell.rect.setLeft(option.rect.left() + textStartOf(line));
            if (line.foldable)
                drawFoldMark(*painter, QPointF(cell.rect.left() - 6, option.rect.center().y() + 1), line.open,
                             toneColour(Tone::Muted, option.palette));
            if (line.row == nullptr && !line.group->dimmed)
                cell.font.setWeight(QFont::DemiBold);
        }
        CellDelegate::paint(painter, cell, index);
    }

private:
    static void drawFoldMark(QPainter& painter, QPointF middle, bool open, const QColor& colour) {
        painter.save();
        painter.setRenderHint(QPainter::Antialiasing);
        painter.setPen(QPen(colour, 1.5));
        painter.translate(middle);
        painter.rotate(open ? 90 : 0);
        painter.drawPolyline(QPolygonF({QPointF(-2, -4), QPointF(2, 0), QPointF(-2, 4)}));
        painter.restore();
    }

    const PolicyTableModel& model_;
};

bool looksLikePath(std::string_view text) {
    return text.starts_with('~') || text.starts_with('/') || text.starts_with('$') ||
           text.starts_with("./") || text.starts_with("../");
}

} // namespace

PolicyTable::PolicyTable(Session& session, OpenReport& report)
    : FilteredView(makeTable(tr("What is admitted, and why"))), session_(session), report_(report),
      model_(new PolicyTableModel(session.asProblem(), this)), groupings_(new QActionGroup(this)) {
    setObjectName("policyTable");
    // Connected before the view is, which forgets its selection at a reset.
    connect(model_, &QAbstractItemModel::modelAboutToBeReset, this, &PolicyTable::rememberPlace);
    setSelfFilteringModel(
        model_, [this] { return model_->lines().total; }, [this] { return model_->lines().matching; });
    view()->setItemDelegate(new PolicyLineDelegate(*model_, view()));
    view()->setAlternatingRowColors(false);
    sizeColumns(view(), {"~", "*partly admitted", "~its entries", "~cargo, clippy", ""});
    static_cast<QTableView*>(view())->hideColumn(PolicyTableModel::Tools);
    filterEdit()->setObjectName("askPath");
    filterEdit()->setAccessibleName(tr("Filter, or ask about any path"));
    filterEdit()->setPlaceholderText(tr("Filter by tool, preset or path, or ask about any ~/path"));
    addToBar(makeGroupingChoice(), true);
    openAll_ = makeAction(
        view(), "openAllGroups", tr("Open or close all groups"), QKeySequence(Qt::Key_Asterisk), [this] {
            model_->setAllOpen(std::ranges::any_of(
                model_->lines().lines, [](const PolicyLine& line) { return line.foldable && !line.open; }));
        });
    openAll_->setShortcutContext(Qt::WidgetShortcut);

    connect(model_, &QAbstractItemModel::modelReset, this, &PolicyTable::showLines);
    connect(model_, &QAbstractItemModel::dataChanged, this, [this] {
        if (currentLine() != nullptr)
            emit lineChanged();
    });
    const auto follow = [this] {
        if (showing_)
            return;
        wanted_.reset();
        emit lineChanged();
    };
    connect(view()->selectionModel(), &QItemSelectionModel::selectionChanged, this, follow);
    connect(view()->selectionModel(), &QItemSelectionModel::currentRowChanged, this, follow);
    connect(this, &FilteredView::filterChanged, this, &PolicyTable::applyFilter);
    connect(filterEdit(), &QLineEdit::returnPressed, this, &PolicyTable::enterTable);
    connect(view(), &QAbstractItemView::clicked, this, &PolicyTable::clickLine);
    connect(view(), &QAbstractItemView::doubleClicked, this, [this](const QModelIndex& index) {
        const PolicyLine& line = model_->line(index.row());
        if (line.row == nullptr || pressedAt_ < textStartOf(line))
            return;
        line.foldable ? fold(index.row(), !line.open) : emit rowActivated();
    });
    for (QWidget* watched : QWidgetList{view(), view()->viewport(), filterEdit()})
        watched->installEventFilter(this);
    connect(&session, &Session::policyChanged, this, &PolicyTable::rebuild);
    connect(&report, &OpenReport::changed, this, &PolicyTable::rebuild);
    rebuild();
}

QWidget* PolicyTable::makeGroupingChoice() {
    auto* choice = new QWidget;
    auto* row = new QHBoxLayout(choice);
    row->setContentsMargins(0, 0, 4, 0);
    row->setSpacing(2);
    const auto add = [&](Grouping grouping, const char* name, const QString& text, const QString& tip) {
        QAction* action = groupings_->addAction(makeAction(this, name, text, {}, [this, grouping] {
            startsAtTop_ = true;
            model_->setGrouping(grouping);
        }));
        action->setCheckable(true);
        action->setChecked(grouping == model_->grouping());
        action->setToolTip(tip);
        auto* button = new QToolButton;
        button->setDefaultAction(action);
        button->setSizePolicy(QSizePolicy::Fixed, QSizePolicy::Preferred);
        button->setMinimumWidth(fontMetrics().horizontalAdvance(text) + 20);
        row->addWidget(button);
    };
    add(Grouping::Tool, "byTool", tr("By tool"),
        tr("The paths that each tool tries, or that a rule opens for it"));
    add(Grouping::Preset, "byPreset", tr("By preset"),
        tr("Every rule, under the preset or file that has it"));
    add(Grouping::Folder, "byFolder", tr("By folder"),
        tr("The same paths among all that is on this machine"));
    return choice;
}

void PolicyTable::rebuild() {
    if (session_.policy() && !report_.loading())
        model_->setSubject(session_.inspected(), session_.policy(), report_.report());
}

void PolicyTable::applyFilter() {
    const std::string typed = filterEdit()->text().trimmed().toStdString();
    std::string asked;
    pathProblem_.clear();
    if (looksLikePath(typed) && session_.policy()) {
        if (const std::optional<std::string> problem = pathSpellingProblem(typed))
            pathProblem_ = displaySentence(*problem);
        else
            asked = session_.machine().expand(typed, session_.inspected()->startDirectory());
    }
    wanted_ = asked.empty() ? std::nullopt : std::optional(PolicyTableModel::Place{.path = asked});
    startsAtTop_ = true;
    model_->setFilter(filterEdit()->text(), asked);
}

void PolicyTable::reveal(Grouping grouping, const PolicyTableModel::Place& place) {
    filterEdit()->clear();
    groupings_->actions().at(static_cast<int>(grouping))->setChecked(true);
    wanted_ = place;
    startsAtTop_ = true;
    model_->reveal(grouping, place);
}

void PolicyTable::stepGrouping(int steps) {
    const QList<QAction*> actions = groupings_->actions();
    actions.at((static_cast<int>(model_->grouping()) + steps + actions.size()) % actions.size())->trigger();
}

const PolicyLine* PolicyTable::currentLine() const {
    return current().isValid() ? &model_->line(current().row()) : nullptr;
}

void PolicyTable::rememberPlace() {
    kept_ = current().isValid() ? std::optional(model_->placeOf(current().row())) : std::nullopt;
}

void PolicyTable::showLines() {
    const QScopedValueRollback quiet(showing_, true);
    const PolicyLines& lines = model_->lines();
    if (std::exchange(sizedFor_, lines.grouping) != lines.grouping)
        shareWidth();
    setSearching(model_->busy());
    const int wanted = wanted_ ? model_->find(*wanted_) : -1;
    const int number = wanted >= 0 || !kept_ ? wanted : model_->find(*kept_);
    view()->setAutoScroll(false);
    if (number >= 0)
        setCurrent(model_->index(number, 0));
    view()->setAutoScroll(true);
    if (startsAtTop_)
        view()->scrollToTop();
    if (const int shown = wanted >= 0 || !opening_ ? wanted : model_->find(*opening_); shown >= 0)
        bringIntoView(shown);
    opening_.reset();
    openAll_->setEnabled(lines.grouping != Grouping::Folder);
    startsAtTop_ = false;
    if (wanted >= 0 || !model_->busy())
        wanted_.reset();
    emit lineChanged();
}

void PolicyTable::fold(int number, bool open) {
    opening_ = open ? std::optional(model_->placeOf(number)) : std::nullopt;
    model_->setOpen(number, open);
}

// With as much as fits of what is open beneath it.
void PolicyTable::bringIntoView(int number) {
    const int fitting = view()->viewport()->height() / CellDelegate::rowHeight(fontMetrics());
    int last = number;
    while (last + 1 < std::min(model_->rowCount(), number + fitting) &&
           model_->line(last + 1).depth > model_->line(number).depth)
        ++last;
    view()->doItemsLayout(); // the scroll bar has its range only then
    view()->scrollTo(model_->index(last, 0));
    view()->scrollTo(model_->index(number, 0));
}

// The reason takes the rest. In a narrow window it also gets the room of the tools, which the details repeat.
void PolicyTable::shareWidth() {
    auto* table = static_cast<QTableView*>(view());
    const int character = fontMetrics().averageCharWidth();
    const Grouping grouping = model_->lines().grouping;
    const int percent = grouping == Grouping::Tool ? 33 : grouping == Grouping::Preset ? 29 : 23;
    table->setColumnWidth(PolicyTableModel::Path, std::min(table->width() * percent / 100, 70 * character));
    const bool listsTools = grouping != Grouping::Tool && table->width() > 130 * character;
    table->setColumnHidden(PolicyTableModel::Tools, !listsTools);
    if (listsTools)
        table->setColumnWidth(PolicyTableModel::Tools,
                              std::max(table->width() / 4 - 20 * character, 16 * character));
}

void PolicyTable::clickLine(const QModelIndex& index) {
    const PolicyLine& line = model_->line(index.row());
    if (line.row == nullptr || pressedAt_ < textStartOf(line))
        fold(index.row(), !line.open);
}

// A filter has opened every group, so its first path is what the operator is after.
void PolicyTable::enterTable() {
    view()->setFocus();
    if (current().isValid() || model_->rowCount() == 0)
        return;
    const bool skipsHeading = !filterEdit()->text().isEmpty() && model_->rowCount() > 1 &&
                              model_->line(0).row == nullptr && model_->line(0).open;
    setCurrent(model_->index(skipsHeading ? 1 : 0, 0));
}

// The keys of a tree. False leaves the key to the table.
bool PolicyTable::pressKey(int key) {
    const int number = view()->currentIndex().row();
    if (number < 0)
        return false;
    const PolicyLine& line = model_->line(number);
    const bool enters = key == Qt::Key_Return || key == Qt::Key_Enter;
    if (!enters && key != Qt::Key_Left && key != Qt::Key_Right && key != Qt::Key_Space)
        return false;
    if (!current().isValid())
        setCurrent(view()->currentIndex());
    if (enters && line.row != nullptr) {
        emit rowActivated();
    } else if (key == Qt::Key_Left && !(line.foldable && line.open)) {
        int above = number;
        while (above > 0 && line.depth > 0 && model_->line(above).depth >= line.depth)
            --above;
        setCurrent(model_->index(above, 0));
    } else {
        fold(number, key == Qt::Key_Right || !line.open);
    }
    return true;
}

bool PolicyTable::eventFilter(QObject* watched, QEvent* event) {
    if (event->type() == QEvent::MouseButtonPress || event->type() == QEvent::MouseButtonDblClick)
        pressedAt_ = static_cast<QMouseEvent*>(event)->position().toPoint().x();
    if (event->type() == QEvent::Resize && watched == view())
        shareWidth();
    // On X11 a text field takes these for editing, and the filter mostly has the focus.
    if (event->type() == QEvent::ShortcutOverride && watched == filterEdit()) {
        const QKeyCombination keys = static_cast<QKeyEvent*>(event)->keyCombination();
        return keys.keyboardModifiers() == Qt::ControlModifier &&
               (keys.key() == Qt::Key_D || keys.key() == Qt::Key_E || keys.key() == Qt::Key_K);
    }
    if (event->type() != QEvent::KeyPress)
        return false;
    const int key = static_cast<QKeyEvent*>(event)->key();
    if (watched == view())
        return pressKey(key);
    if (watched == filterEdit() && key == Qt::Key_Down)
        enterTable();
    return watched == filterEdit() && key == Qt::Key_Down;
}

} // namespace grantscope
