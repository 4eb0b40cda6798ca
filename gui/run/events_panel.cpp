#include "gui/run/events_panel.h"

#include "gui/widgets/decision_pane.h"
#include "gui/widgets/filtered_view.h"
#include "gui/widgets/item_views.h"
#include "gui/widgets/splitter.h"
#include "model/common/text.h"

#include <QAction>
#include <QCheckBox>
#include <QScrollBar>
#include <QVBoxLayout>

namespace grantscope {

EventsPanel::EventsPanel(Session& session, EventsModel& model)
    : model_(model), table_(new FilteredView(makeTable(tr("Refusals")))),
      details_(new DecisionPane(session, tr("Select a row to see why, and what would admit it."))),
      refused_(makeHeading({})), quiet_(makeSwitch("showQuiet", Prominence::Quiet)),
      admitted_(makeSwitch("showAdmitted", Prominence::Admitted)) {
    table_->setObjectName("events");
    table_->setSelfFilteringModel(&model, [&model] { return model.unfilteredCount(); });
    sizeColumns(table_->view(), {"*now granted", "python3.11", "test-write", "", "99,999", "trusted-config"});
    refused_->setObjectName("refusedCount");
    table_->addToBar(refused_, true);
    table_->addToBar(quiet_);
    table_->addToBar(admitted_);
    quiet_->setToolTip(tr("Paths that do not exist, and listings that showed only admitted names"));
    details_->offerGrantIn(table_->view());

    connect(table_, &FilteredView::filterChanged, &model, &EventsModel::setFilter);
    connect(table_, &FilteredView::currentChanged, this, &EventsPanel::explainCurrent);
    connect(details_, &DecisionPane::grantRequested, this, &EventsPanel::grantRequested);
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
    layout->addWidget(makeSplitter(Qt::Horizontal, "runDetails", {table_, details_}, {68, 32}));
    showCounts();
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

void EventsPanel::showQuietRows(bool shown) {
    quiet_->setChecked(shown);
}

void EventsPanel::selectLikeliestCause() {
    const std::vector<const TallyRow*>& rows = model_.rows();
    if (rows.empty() || table_->current().isValid())
        return;
    const auto cause = std::ranges::find_if(rows, [](const TallyRow* row) {
        return row->outcome == Outcome::Refused &&
               (row->reason == Reason::Unlisted || row->reason == Reason::ReadOnly);
    });
    table_->setCurrent(model_.index(cause == rows.end() ? 0 : static_cast<int>(cause - rows.begin()), 0));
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
    quiet_->setText(tr("Absent and narrowed (%1)").arg(displayCount(total(Prominence::Quiet))));
    admitted_->setText(tr("Admitted (%1)").arg(displayCount(total(Prominence::Admitted))));
    admitted_->setHidden(total(Prominence::Admitted) == 0);
    table_->updateCounts();
}

void EventsPanel::explainCurrent() {
    if (!table_->current().isValid())
        return details_->showText();
    const TallyRow& row = *model_.row(table_->current().row());
    if (!row.path.starts_with('/'))
        return details_->showText(
            tr("The network is off in every run, so no grant admits %1.").arg(displayText(row.path)));
    DecisionPane::Facts facts;
    if (row.outcome == Outcome::Absent)
        facts.append({tr("In the run"), tr("It does not exist, so a grant would change nothing.")});
    else if (row.outcome == Outcome::Refused && verdictOf(row.reason) == Verdict::Admitted)
        facts.append({tr("In the run"), tr("It was refused, because it did not exist when the run began.")});
    else if (model_.refusedByReadOnlyRun(row))
        facts.append({tr("In the run"), tr("It was refused, because the workspace was read-only.")});
    details_->showPath(row.path, row.access, facts);
}

} // namespace grantscope
