#include "gui/census/diff_view.h"

#include "engine/base/text.h"
#include "engine/census/words.h"
#include "engine/policy/files/operator_file.h"
#include "gui/census/diagnostic_view.h"
#include "gui/census/source_button.h"
#include "gui/widgets/actions.h"
#include "gui/widgets/cell_delegate.h"
#include "gui/widgets/decision_pane.h"
#include "gui/widgets/file_dialogs.h"
#include "gui/widgets/focus.h"
#include "gui/widgets/item_views.h"
#include "gui/widgets/message_bar.h"
#include "gui/widgets/splitter.h"
#include "gui/widgets/theme.h"
#include "model/census/census_sources.h"
#include "model/common/text.h"

#include <QCheckBox>
#include <QComboBox>
#include <QLineEdit>
#include <QVBoxLayout>

namespace grantscope {
namespace {

constexpr std::size_t expandedRowLimit = 5000; // more would stall the window; stepping opens the rest
constexpr std::array countedMarks{DiffMark::Added, DiffMark::Removed, DiffMark::Changed};

class DiffRowDelegate : public CellDelegate {
public:
    using CellDelegate::CellDelegate;

protected:
    void initStyleOption(QStyleOptionViewItem* option, const QModelIndex& index) const override {
        CellDelegate::initStyleOption(option, index);
        if (const auto tone = static_cast<Tone>(index.data(DiffTreeModel::RowToneRole).toInt());
            tone != Tone::Plain)
            option->backgroundBrush = toneFill(tone, option->palette);
    }
};

} // namespace

CensusDiffView::CensusDiffView(Session& session, CensusComparison& comparison)
    : session_(session), comparison_(comparison), model_(new DiffTreeModel(this)),
      tree_(makeTree(tr("Changes"))), filtered_(new FilteredView(tree_)),
      details_(new DecisionPane(session, tr("Select a path to see why the policy admits or refuses it."))),
      diagnostics_(new DiagnosticView), notes_(new MessageBar) {
    filtered_->setObjectName("censusChanges");
    filtered_->setSelfFilteringModel(model_, [this] { return shown_ ? shown_->diff.tools.size() : 0; });
    tree_->setItemDelegate(new DiffRowDelegate(tree_));
    tree_->setAlternatingRowColors(false);
    details_->offerGrantIn(tree_);
    const QString side = "not found, found ";
    sizeColumns(tree_, {"", "without settings", side, side, "*partly admitted", "credential newly touched "});
    notes_->setObjectName("comparisonNotes");
    makeTreeControls();

    connect(filtered_, &FilteredView::filterChanged, this, &CensusDiffView::applyFilter);
    connect(filtered_, &FilteredView::currentChanged, this, &CensusDiffView::showRow);
    connect(details_, &DecisionPane::grantRequested, this, &CensusDiffView::grantRequested);
    connect(&comparison, &CensusComparison::changed, this, &CensusDiffView::showComparison);

    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(0, 8, 0, 0);
    layout->addLayout(makeSidesLine());
    layout->addWidget(notes_);
    layout->addLayout(makeCountsLine());
    layout->addWidget(makeSplitter(Qt::Vertical, "censusDiff",
                                   {filtered_, makeSplitter(Qt::Horizontal, "censusDiffDetails",
                                                            {diagnostics_, details_}, {43, 57})},
                                   {77, 23}),
                      1);
    passFocus(this, tree_);
}

QLayout* CensusDiffView::makeSidesLine() {
    QAction* swap = makeAction(this, "swapSides", tr("Swap"));
    swap->setToolTip(tr("Swap the old side and the new"));
    connect(swap, &QAction::triggered, &comparison_, &CensusComparison::swapSides);
    QAction* page = makeAction(this, "exportPage", tr("Export as HTML…"), QKeySequence::Save);
    connect(page, &QAction::triggered, this, &CensusDiffView::exportPage);

    auto* line = new QHBoxLayout;
    addSideControls(*line, false);
    line->addSpacing(10);
    addSideControls(*line, true);
    line->addSpacing(10);
    line->addWidget(makeButton(swap));
    line->addStretch();
    line->addWidget(makeButton(page));
    return line;
}

void CensusDiffView::addSideControls(QLayout& line, bool later) {
    SideControls& side = sides_.at(later ? 1 : 0);
    side.source = new CensusSourceButton(session_, later ? "newSource" : "oldSource",
                                         later ? tr("The new report") : tr("The old report"));
    side.mode = new QComboBox;
    side.mode->setObjectName(later ? "newMode" : "oldMode");
    side.mode->setAccessibleName(later ? tr("The new mode") : tr("The old mode"));
    side.mode->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    connect(side.source, &CensusSourceButton::chosen, this, [this, later](const std::string& source) {
        const ComparedSide& other = later ? shown_->before : shown_->after;
        const ComparedSide kept{.source = other.source, .report = other.report};
        later ? comparison_.compare(kept, {source}) : comparison_.compare({source}, kept);
    });
    connect(side.mode, &QComboBox::activated, this, [this, later, box = side.mode] {
        ComparedSide before = shown_->before;
        ComparedSide after = shown_->after;
        (later ? after : before).mode = static_cast<CensusMode>(box->currentData().toInt());
        comparison_.compare(before, after);
    });
    line.addWidget(new Label(later ? tr("New") : tr("Old"), Tone::Muted));
    line.addWidget(side.source);
    line.addWidget(side.mode);
}

QLayout* CensusDiffView::makeCountsLine() {
    auto* line = new QHBoxLayout;
    line->setContentsMargins(2, 2, 0, 2);
    line->setSpacing(16);
    total_ = makeHeading({});
    total_->setObjectName("changeTotal");
    line->addWidget(total_);
    for (Label*& count : counts_) {
        count = new Label({}, Tone::Muted);
        line->addWidget(count);
    }
    risks_ = (new Label({}, Tone::Bad))->bold()->elided();
    risks_->setObjectName("changeRisks");
    risks_->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
    line->addWidget(risks_, 1);
    return line;
}

void CensusDiffView::makeTreeControls() {
    for (const bool forwards : {false, true}) {
        QAction* step = forwards ? makeAction(this, "nextChange", tr("Next"), QKeySequence(Qt::Key_F8))
                                 : makeAction(this, "previousChange", tr("Previous"),
                                              QKeySequence(Qt::SHIFT | Qt::Key_F8));
        step->setToolTip(forwards ? tr("The next change") : tr("The previous change"));
        connect(step, &QAction::triggered, this,
                [this, forwards] { select(model_->changeBeside(filtered_->current(), forwards)); });
        filtered_->addToBar(makeButton(step), true);
        steps_ << step;
    }
    position_ = new Label({}, Tone::Muted);
    position_->setObjectName("changePosition");
    position_->setMinimumWidth(fontMetrics().horizontalAdvance(tr("Change %1 of %2").arg(888).arg(888)));
    filtered_->addToBar(position_, true);

    changesOnly_ = new QCheckBox(tr("Changes only"));
    changesOnly_->setObjectName("changesOnly");
    changesOnly_->setChecked(true);
    connect(changesOnly_, &QCheckBox::toggled, this, &CensusDiffView::applyFilter);
    auto* raw = new QCheckBox(tr("Count random names"));
    raw->setObjectName("rawNames");
    raw->setToolTip(tr("Count names that differ in every run, such as UUIDs and dates, as changes"));
    connect(raw, &QCheckBox::toggled, this,
            [this](bool on) { comparison_.setNames(on ? DiffNames::Raw : DiffNames::Stable); });
    filtered_->addToBar(changesOnly_);
    filtered_->addToBar(raw);
}

void CensusDiffView::showComparison(bool sameSides) {
    const DiffTreeModel::Subject selected =
        sameSides ? model_->subject(filtered_->current()) : DiffTreeModel::Subject();
    const ComparisonPtr earlier = std::exchange(shown_, comparison_.result()); // `selected` points into it
    model_->show(shown_);
    if (!sameSides)
        showSides();
    showCounts();
    revealRows(selected);
}

void CensusDiffView::showSides() {
    tree_->setColumnHidden(DiffTreeModel::Mode, shown_->after.mode.has_value());
    std::vector<std::string> notes = shown_->diff.notes;
    for (const bool later : {false, true}) {
        const ComparedSide& side = later ? shown_->after : shown_->before;
        const SideControls& controls = sides_.at(later ? 1 : 0);
        const QString name = censusSourceName(session_.machine(), side.source);
        controls.source->setLabel(name);
        controls.source->setToolTip(plainToolTip(censusOrigin(*side.report).join('\n')));
        controls.mode->clear();
        for (const CensusMode mode : modesOf(*side.report))
            controls.mode->addItem(displayText(wordsFor(mode)), static_cast<int>(mode));
        controls.mode->setCurrentText(displayText(wordsFor(side.mode.value_or(CensusMode::Readable))));
        controls.mode->setVisible(side.mode.has_value());
        if (later || !side.mode)
            for (const std::string& warning : censusWarnings(*side.report))
                notes.push_back(name.toStdString() + ": " + warning);
    }
    if (notes.empty())
        notes_->clear();
    else
        notes_->showMessage(notes.size() > shown_->diff.notes.size() ? Tone::Warning : Tone::Info,
                            displayLines(joinText(notes, "\n")));
}

void CensusDiffView::showCounts() {
    const CensusDiff& diff = shown_->diff;
    total_->setText(diff.changes.empty() ? tr("No changes")
                                         : displayText(counted(diff.changes.size(), "change")));
    const std::array forms{tr("+ %1 added"), tr("− %1 removed"), tr("≠ %1 changed")};
    for (std::size_t kind = 0; kind < counts_.size(); ++kind) {
        const std::size_t count = diff.count(countedMarks.at(kind));
        counts_.at(kind)->setText(forms.at(kind).arg(displayCount(count)));
        counts_.at(kind)->setHidden(count == 0);
    }
    QStringList risks;
    for (const CensusRisk risk : {CensusRisk::Credential, CensusRisk::RefusedPath, CensusRisk::NewFailure})
        if (const std::size_t count = diff.count(risk); count > 0)
            risks << tr("%1: %2").arg(displaySentence(nameOf(risk)), displayCount(count));
    risks_->setTone(diff.count(CensusRisk::Credential) > 0 ? Tone::Bad : Tone::Warning);
    risks_->setText(risks.join("  ·  "));
    filtered_->setEmptyMessage(tr("No changes"), tr("Where both sides looked, they have the same results and "
                                                    "paths. Untick “Changes only” to see them."));
}

void CensusDiffView::applyFilter() {
    const DiffTreeModel::Subject selected = model_->subject(filtered_->current());
    model_->setFilter(changesOnly_->isChecked(), filtered_->filterEdit()->text());
    revealRows(selected);
}

void CensusDiffView::revealRows(const DiffTreeModel::Subject& selected) {
    for (const QModelIndex& row : model_->rowsToExpand(expandedRowLimit))
        tree_->expand(row);
    for (QAction* step : steps_)
        step->setEnabled(model_->changeCount() > 0);
    const QModelIndex same = model_->find(selected);
    select(same.isValid() ? same : model_->changeBeside({}, true));
}

void CensusDiffView::select(const QModelIndex& index) {
    filtered_->setCurrent(index);
    tree_->scrollTo(index);
}

void CensusDiffView::showRow() {
    const QModelIndex current = filtered_->current();
    const DiffTreeModel::Subject row = model_->subject(current);
    const std::size_t number = model_->changeNumber(current);
    position_->setText(
        number > 0 ? tr("Change %1 of %2").arg(displayCount(number), displayCount(model_->changeCount()))
                   : QString());
    const bool toolRow = row.tool != nullptr && row.command == nullptr && !row.tool->commands.empty();
    diagnostics_->showDifference(toolRow ? &row.tool->commands.front() : row.command);
    const auto cell = [&current](int column) { return current.siblingAtColumn(column).data().toString(); };
    if (row.path != nullptr)
        details_->showPath(
            session_.machine().locateForTool(row.path->path()), Access::Read,
            {{tr("Old"), cell(DiffTreeModel::Before)}, {tr("New"), cell(DiffTreeModel::After)}});
    else
        details_->showText();
}

void CensusDiffView::exportPage() {
    chooseFileToSave(this, tr("Export the changes"), "census-changes.html", [this](const std::string& file) {
        exportJob_.start(
            [shown = shown_, file, policy = session_.policy(),
             before = comparison_.nameOf(shown_->before).toStdString(),
             after = comparison_.nameOf(shown_->after).toStdString()](const std::stop_token& /*stop*/) {
                OperatorFile(*policy, file).save(censusDiffPage(shown->diff, before, after));
                return true;
            },
            [](bool /*saved*/) {}, [this](const QString& message) { emit problem(message); });
    });
}

} // namespace grantscope
