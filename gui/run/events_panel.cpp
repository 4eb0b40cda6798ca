#include "gui/run/events_panel.h"

#include "engine/base/paths.h"
#include "engine/base/text.h"
#include "engine/policy/files/operator_file.h"
#include "engine/review/advice/refusal_table.h"
#include "engine/review/advice/suspects.h"
#include "gui/review/rule_dialog.h"
#include "gui/run/selection_dialog.h"
#include "gui/widgets/actions.h"
#include "gui/widgets/decision_pane.h"
#include "gui/widgets/file_dialogs.h"
#include "gui/widgets/filtered_view.h"
#include "gui/widgets/item_views.h"
#include "gui/widgets/splitter.h"
#include "model/common/text.h"

#include <QAction>
#include <QCheckBox>
#include <QPushButton>
#include <QScrollBar>
#include <QVBoxLayout>

namespace grantscope {

EventsPanel::EventsPanel(Session& session, EventsModel& model)
    : session_(session), model_(model), table_(new FilteredView(makeTable(tr("Refusals")))),
      details_(new DecisionPane(session, tr("Select a row to see why, and what would admit it."))),
      refused_(makeHeading({})), quiet_(makeSwitch("showQuiet", Prominence::Quiet)),
      admitted_(makeSwitch("showAdmitted", Prominence::Admitted)) {
    table_->setObjectName("events");
    table_->setSelfFilteringModel(&model, [&model] { return model.unfilteredCount(); });
    sizeColumns(table_->view(), {"*now granted", "HH:mm:ss", "compile, link", "test-write", "", "9,999",
                                 "nothing grants it"});
    refused_->setObjectName("refusedCount");
    table_->addToBar(refused_, true);
    table_->addToBar(quiet_);
    table_->addToBar(admitted_);
    quiet_->setToolTip(tr("Paths that do not exist, and listings that showed only admitted names"));
    details_->offerGrantIn(table_->view());
    save_ = makeAction(table_->view(), "saveRows", tr("Save…"), {}, [this] {
        chooseFileToSave(this, tr("Save the rows that are shown, as .csv or .json"),
                         joinPath(session_.machine().home(), "refusals.csv"),
                         [this](const std::string& file) { saveRows(file); });
    });
    save_->setToolTip(tr("Save the rows that are shown, as CSV or JSON"));
    table_->addToBar(makeButton(save_));
    connect(table_->view()->selectionModel(), &QItemSelectionModel::selectionChanged, this,
            &EventsPanel::explainCurrent);

    connect(table_, &FilteredView::filterChanged, &model, &EventsModel::setFilter);
    connect(table_, &FilteredView::currentChanged, this, &EventsPanel::explainCurrent);
    connect(details_, &DecisionPane::grantRequested, this, &EventsPanel::grantRequested);
    connect(details_, &DecisionPane::hostRequested, this, [this](const std::string& entry) {
        openRuleDialog(session_, this, {RootList::AllowHost, entry});
    });
    connect(&model, &EventsModel::countsChanged, this, &EventsPanel::showCounts);

    QScrollBar* bar = table_->view()->verticalScrollBar();
    connect(bar, &QScrollBar::valueChanged, this,
            [this, bar](int value) { following_ = value == bar->maximum(); });
    connect(bar, &QScrollBar::rangeChanged, this, [this, bar](int /*least*/, int most) {
        if (following_)
            bar->setValue(most);
    });

    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    splitter_ = makeSplitter(Qt::Horizontal, "runDetails", {table_, makeDetailsColumn()}, {68, 32});
    connect(table_, &FilteredView::currentChanged, this, &EventsPanel::placeDetails);
    layout->addWidget(splitter_);
    showCounts();
}

QWidget* EventsPanel::makeDetailsColumn() {
    QAbstractItemView* view = table_->view();
    grantSelected_ = makeAction(view, "grantSelected", tr("Grant all selected…"),
                                details_->grantAction()->shortcut(), [this] { changeSelected(false); });
    denySelected_ = makeAction(view, "denySelected", tr("Deny…"), {}, [this] { changeSelected(true); });
    expect_ = makeAction(view, "markExpected", tr("Mark as expected"), {}, [this] { expectSelected(); });
    expect_->setToolTip(tr("It stays refused, and later runs fold it away"));
    connect(view, &QAbstractItemView::activated, grantSelected_, &QAction::trigger);
    selectionButtons_ = new QWidget;
    auto* row = new QHBoxLayout(selectionButtons_);
    row->setContentsMargins({});
    row->addStretch();
    row->addWidget(makeButton(grantSelected_));
    row->addWidget(makeButton(denySelected_));
    auto* column = new QWidget;
    auto* layout = new QVBoxLayout(column);
    layout->setContentsMargins({});
    layout->addWidget(details_, 1);
    layout->addWidget(selectionButtons_);
    explainCurrent();
    return column;
}

QCheckBox* EventsPanel::makeSwitch(const char* name, Prominence prominence) {
    auto* box = new QCheckBox;
    box->setObjectName(name);
    connect(box, &QCheckBox::toggled, &model_,
            [this, prominence](bool on) { model_.setShown(prominence, on); });
    return box;
}

void EventsPanel::setEmptyMessage(const QString& title, const QString& text) {
    table_->setEmptyMessage(title, text);
}

void EventsPanel::setNarrow(bool narrow) {
    if (std::exchange(narrow_, narrow) == narrow)
        return;
    splitter_->setOrientation(narrow ? Qt::Vertical : Qt::Horizontal);
    splitter_->setSizes(narrow ? QList{45'000, 55'000} : QList{68'000, 32'000});
    placeDetails();
}

void EventsPanel::placeDetails() {
    splitter_->widget(1)->setHidden(narrow_ && selectedCount() == 0);
}

void EventsPanel::showQuietRows(bool shown) {
    quiet_->setChecked(shown);
}

void EventsPanel::selectLikeliestCause(std::string_view output) {
    constexpr std::ptrdiff_t mostWeighed = 200; // the window must not wait while a million rows are ranked
    const std::vector<const TallyRow*>& rows = model_.rows();
    if (rows.empty() || table_->current().isValid())
        return;
    const std::vector<Suspect> suspects = likeliestFirst(
        session_.machine(), {rows.end() - std::min(std::ssize(rows), mostWeighed), rows.end()}, output);
    // Of those that are likeliest, one that a grant would mend leads somewhere.
    const auto mendable = std::ranges::find_if(suspects, [&suspects](const Suspect& each) {
        return each.likelihood == suspects.front().likelihood && grantCanHelp(each.row->reason);
    });
    const TallyRow* cause = suspects.empty()             ? rows.front()
                            : mendable != suspects.end() ? mendable->row
                                                         : suspects.front().row;
    table_->setCurrent(model_.index(static_cast<int>(std::ranges::find(rows, cause) - rows.begin()), 0));
}

void EventsPanel::showCounts() {
    const AccessTally* tally = model_.tally();
    const auto total = [tally](Prominence prominence) {
        return tally != nullptr ? tally->total(prominence) : 0;
    };
    QString heading =
        tally != nullptr ? tr("%1 refused").arg(displayCount(total(Prominence::Refused))) : tr("Refusals");
    if (tally != nullptr && tally->withoutRow() > 0)
        heading += tr(" (%1 attempts counted but not listed)").arg(displayCount(tally->withoutRow()));
    refused_->setText(heading);
    quiet_->setText(tr("Not found, or listed in part (%1)").arg(displayCount(total(Prominence::Quiet))));
    admitted_->setText(tr("Admitted (%1)").arg(displayCount(total(Prominence::Admitted))));
    admitted_->setHidden(total(Prominence::Admitted) == 0);
    save_->setEnabled(model_.rowCount() > 0);
    table_->updateCounts();
}

// From the ranges, since a million rows may be selected.
std::size_t EventsPanel::selectedCount() const {
    std::size_t count = 0;
    for (const QItemSelectionRange& range : table_->view()->selectionModel()->selection())
        count += static_cast<std::size_t>(range.height());
    return count;
}

void EventsPanel::changeSelected(bool deny) {
    PathAttempts attempts;
    for (const QModelIndex& index : table_->selectedRows())
        if (const TallyRow& row = *model_.row(index.row()); !row.isEndpoint)
            attempts.emplace_back(row.path, row.access);
    openSelectionDialog(session_, this, attempts, deny);
}

void EventsPanel::expectSelected() {
    std::vector<LayerEntry> entries;
    for (const QModelIndex& index : table_->selectedRows())
        if (const TallyRow& row = *model_.row(index.row()); !row.isEndpoint)
            entries.push_back({RootList::Expected, session_.machine().abbreviate(row.path)});
    if (!entries.empty())
        session_.addEntries(entries);
}

void EventsPanel::saveRows(const std::string& file) {
    saveJob_.start(
        [policy = session_.policy(), owner = model_.sharedTally(), rows = model_.rows(),
         file](const std::stop_token& /*stop*/) {
            OperatorFile(*policy, file).save(rowsAsFile(*policy, rows, file));
            return rows.size();
        },
        [this, file](std::size_t count) {
            emit message(Tone::Good,
                         tr("Saved %1 in %2.")
                             .arg(displayText(counted(count, "row")), displayPath(session_.machine(), file)));
        },
        [this](const QString& failure) { emit message(Tone::Bad, failure); });
}

void EventsPanel::explainCurrent() {
    constexpr std::size_t mostAtOnce = 200;
    const std::size_t selected = selectedCount();
    const TallyRow* only =
        selected == 1 && table_->current().isValid() ? model_.row(table_->current().row()) : nullptr;
    const bool creates = only != nullptr && only->operation == Operation::Create &&
                         only->outcome == Outcome::Refused &&
                         needsCreating(*session_.policy(), only->path, only->access);
    grantSelected_->setText(creates ? tr("Create and grant…") : tr("Grant all selected…"));
    grantSelected_->setVisible(creates || selected > 1);
    grantSelected_->setEnabled(creates || (selected > 1 && selected <= mostAtOnce));
    denySelected_->setEnabled(selected > 0 && selected <= mostAtOnce);
    expect_->setEnabled(denySelected_->isEnabled());
    selectionButtons_->setVisible(creates || selected > 1);
    if (selected > 1)
        return details_->showText(
            selected <= mostAtOnce
                ? tr("%1 rows are selected. You will see what each change does before it is made.")
                      .arg(selected)
                : tr("Up to %1 rows can be granted or denied at once. Select one, and grant a directory "
                     "above it.")
                      .arg(mostAtOnce));
    if (!table_->current().isValid())
        return details_->showText();
    const TallyRow& row = *model_.row(table_->current().row());
    if (row.reason == Reason::Offline)
        return details_->showText(tr("%1 tried to reach %2 directly. A run's one way out is the proxy that "
                                     "HTTPS_PROXY names, and a provider's tool has none.")
                                      .arg(displayText(programsOf(row)), displayText(row.path)));
    if (row.isEndpoint)
        return details_->showHost(Endpoint::parse(row.path));
    DecisionPane::Facts facts;
    if (const ProgramNames& programs = *row.programs.load(); programs.size() > 1)
        facts.append({tr("Tried by"), displayText(joinText(programs, ", "))});
    if (!row.startedBy->empty())
        facts.append({tr("Started by"),
                      displayText(joinText(*row.startedBy, " → ") + " → " + row.programs.load()->front())});
    if (row.fromOutput)
        facts.append({tr("Known from"), tr("The command's output alone, which is no proof.")});
    if (row.outcome == Outcome::Absent)
        facts.append({tr("In the run"), tr("It does not exist, so a grant would change nothing.")});
    else if (row.outcome == Outcome::Refused && verdictOf(row.reason) == Verdict::Admitted)
        facts.append({tr("In the run"), tr("It was refused, because it did not exist when the run began.")});
    else if (model_.refusedByReadOnlyRun(row))
        facts.append({tr("In the run"), tr("It was refused, because the workspace was read-only.")});
    details_->showPath(row.path, row.access, facts);
}

} // namespace grantscope
