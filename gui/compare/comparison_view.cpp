#include "gui/compare/comparison_view.h"

#include "gui/compare/diagnostic_view.h"
#include "gui/widgets/actions.h"
#include "gui/widgets/cell_delegate.h"
#include "gui/widgets/decision_pane.h"
#include "gui/widgets/filtered_view.h"
#include "gui/widgets/focus.h"
#include "gui/widgets/item_views.h"
#include "gui/widgets/message_bar.h"
#include "gui/widgets/splitter.h"
#include "gui/widgets/theme.h"
#include "model/common/text.h"

#include <QPushButton>
#include <QVBoxLayout>

namespace grantscope {
namespace {

constexpr std::size_t expandedRowLimit = 5000; // more would stall the window; stepping opens the rest

class ComparedRowDelegate : public CellDelegate {
public:
    using CellDelegate::CellDelegate;

protected:
    void initStyleOption(QStyleOptionViewItem* option, const QModelIndex& index) const override {
        CellDelegate::initStyleOption(option, index);
        if (const auto tone = static_cast<Tone>(index.data(ComparedModel::RowToneRole).toInt());
            tone != Tone::Plain)
            option->backgroundBrush = toneFill(tone, option->palette);
        if (!index.parent().isValid() && index.column() == ComparedModel::What)
            option->font.setWeight(QFont::DemiBold);
    }
};

QString sentenceOfComparedRow(const ComparedRow& row) {
    if (!row.details.isEmpty())
        return row.details;
    const auto side = [](const QString& text) { return text.isEmpty() ? QObject::tr("nothing") : text; };
    return row.before == row.after
               ? row.what
               : QStringLiteral("%1: %2 → %3").arg(row.what, side(row.before), side(row.after));
}

} // namespace

ComparisonView::ComparisonView(Session& session, const char* name)
    : model_(new ComparedModel(this)), tree_(makeTree(tr("Changes"))), filtered_(new FilteredView(tree_)),
      details_(new DecisionPane(session, tr("Select a row to see more of it."))), output_(new DiagnosticView),
      headlines_(new MessageBar), notes_(new MessageBar), summary_(makeHeading({})),
      position_(new Label({}, Tone::Muted)) {
    filtered_->setObjectName(name);
    filtered_->setSelfFilteringModel(model_, [this] { return shown_ ? shown_->groups.size() : 0; });
    tree_->setItemDelegate(new ComparedRowDelegate(tree_));
    tree_->setAlternatingRowColors(false);
    details_->offerGrantIn(tree_);
    headlines_->setObjectName("comparisonHeadlines");
    headlines_->setClosable(false);
    headlines_->setShownLines(3);
    QFont heavier = font();
    heavier.setWeight(QFont::DemiBold);
    headlines_->setFont(heavier);
    notes_->setObjectName("comparisonNotes");
    summary_->setObjectName("changeTotal");
    filtered_->addToBar(summary_, true);
    makeSteps();
    output_->hide();

    connect(filtered_, &FilteredView::filterChanged, this,
            [this](const QString& text) { refill([&] { model_->setFilter(text); }, true); });
    connect(filtered_, &FilteredView::currentChanged, this, &ComparisonView::showRow);
    connect(details_, &DecisionPane::grantRequested, this, &ComparisonView::grantRequested);

    auto* lower = new QWidget;
    auto* panes = new QHBoxLayout(lower);
    panes->setContentsMargins({});
    panes->addWidget(output_, 1);
    panes->addWidget(details_, 1);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->addWidget(headlines_);
    layout->addWidget(notes_);
    layout->addWidget(makeSplitter(Qt::Vertical, "comparison", {filtered_, lower}, {72, 28}), 1);
    passFocus(this, tree_);
}

void ComparisonView::makeSteps() {
    position_->setObjectName("changePosition");
    position_->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
    position_->setMinimumWidth(fontMetrics().horizontalAdvance(tr("Change %1 of %2").arg(888).arg(888)));
    filtered_->addToBar(position_);
    // The bar's own counts would be of groups, which says little beside these.
    filtered_->findChild<QLabel*>("counts")->hide();
    for (const bool forwards : {false, true}) {
        QAction* step = forwards ? makeAction(this, "nextChange", tr("Next"), QKeySequence(Qt::Key_F8))
                                 : makeAction(this, "previousChange", tr("Previous"),
                                              QKeySequence(Qt::SHIFT | Qt::Key_F8));
        step->setToolTip(forwards ? tr("The next change") : tr("The previous change"));
        connect(step, &QAction::triggered, this,
                [this, forwards] { select(model_->changeBeside(filtered_->current(), forwards)); });
        filtered_->addToBar(makeButton(step));
        steps_ << step;
    }
}

void ComparisonView::showCompared(ComparedPtr compared, bool sameSides) {
    shown_ = std::move(compared);
    summary_->setText(shown_->summary);
    filtered_->setEmptyMessage(shown_->summary, {});
    if (shown_->headlines.isEmpty())
        headlines_->clear();
    else
        headlines_->showMessage(shown_->tone, shown_->headlines.join('\n'));
    if (shown_->notes.isEmpty())
        notes_->clear();
    else if (!sameSides)
        notes_->showMessage(shown_->notesWarn ? Tone::Warning : Tone::Info, shown_->notes.join('\n'));
    refill([this] { model_->show(shown_); }, sameSides);
    fitColumns();
}

void ComparisonView::showFailure(const QString& message) {
    showCompared(std::make_shared<const Compared>(
        Compared{.summary = tr("Nothing is compared"), .headlines = {message}, .tone = Tone::Bad}));
}

// Where no row has a verdict, the notes are long sentences and take that room.
void ComparisonView::fitColumns() {
    const bool verdicts = std::ranges::any_of(shown_->groups, [](const ComparedGroup& group) {
        return std::ranges::any_of(group.rows, [](const ComparedRow& row) { return row.reason.has_value(); });
    });
    const bool partly = std::ranges::any_of(shown_->groups, [](const ComparedGroup& group) {
        return std::ranges::any_of(group.rows, [](const ComparedRow& row) {
            return row.reason && verdictOf(*row.reason) == Verdict::Partial;
        });
    });
    const auto widest = [this](QString ComparedRow::*side) {
        constexpr qsizetype longest = 34;
        constexpr std::size_t rowsMeasured = 50;
        QString sample = "none";
        for (const ComparedGroup& group : shown_->groups) {
            const auto take = [&](const ComparedRow& row) {
                if ((row.*side).size() >= sample.size())
                    sample = 'n' + (row.*side).left(longest);
            };
            take(group.head);
            std::for_each_n(group.rows.begin(), std::min(group.rows.size(), rowsMeasured), take);
        }
        return sample;
    };
    tree_->setColumnHidden(ComparedModel::Verdict, !verdicts);
    sizeColumns(tree_, {"", widest(&ComparedRow::before), widest(&ComparedRow::after),
                        partly ? "*partly admitted" : "*admitted",
                        verdicts || !shown_->headings.isEmpty() ? "credential newly touched " : ""});
}

void ComparisonView::refill(const std::function<void()>& change, bool keepSelection) {
    const QModelIndex current = keepSelection ? filtered_->current() : QModelIndex();
    const auto whatOf = [this](const QModelIndex& index) {
        return index.isValid() ? model_->rowAt(index)->what : QString();
    };
    const bool inGroup = current.parent().isValid();
    const QString group = whatOf(inGroup ? current.parent() : current);
    const QString what = inGroup ? whatOf(current) : QString();
    change();
    for (const QModelIndex& row : model_->groupsToExpand(expandedRowLimit))
        tree_->expand(row);
    for (QAction* step : steps_)
        step->setEnabled(model_->changeCount() > 0);
    const QModelIndex same = model_->find(group, what);
    select(same.isValid() && (same.parent().isValid() || !inGroup) ? same : model_->changeBeside({}, true));
}

void ComparisonView::selectGroup(const QString& group) {
    if (const QModelIndex found = model_->find(group, {}); found.isValid())
        select(found);
}

void ComparisonView::select(const QModelIndex& index) {
    filtered_->setCurrent(index);
    tree_->scrollTo(index);
}

void ComparisonView::showRow() {
    const QModelIndex current = filtered_->current();
    const ComparedRow* row = model_->rowAt(current);
    const std::size_t number = model_->changeNumber(current);
    const QString position = shown_ && !shown_->headings.isEmpty() ? tr("%1 of %2") : tr("Change %1 of %2");
    position_->setText(number > 0 ? position.arg(displayCount(number), displayCount(model_->changeCount()))
                                  : QString());
    output_->showDifference(row != nullptr ? row->output : std::vector<DiffLine>());
    output_->setVisible(row != nullptr && !row->output.empty());
    details_->setVisible(output_->isHidden());
    // Shown first, so that the last row's answer does not stand under this one while it is worked out.
    details_->showText(row != nullptr ? sentenceOfComparedRow(*row) : QString());
    if (row == nullptr || row->path.empty())
        return;
    DecisionPane::Facts facts{
        {tr("Tried by"), row->programs}, {tr("Old"), row->before}, {tr("New"), row->after}};
    facts.removeIf([](const auto& fact) { return fact.second.isEmpty(); });
    details_->showPath(row->path, row->access, facts);
}

} // namespace grantscope
