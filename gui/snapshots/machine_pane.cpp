#include "gui/snapshots/machine_pane.h"

#include "engine/base/text.h"
#include "gui/compare/comparison_view.h"
#include "gui/widgets/decision_pane.h"
#include "gui/widgets/filtered_view.h"
#include "gui/widgets/item_views.h"
#include "gui/widgets/splitter.h"
#include "model/common/text.h"
#include "model/compare/compared_snapshots.h"

#include <QTabWidget>
#include <QVBoxLayout>

namespace grantscope {
namespace {

Compared changesOfTeamMachine(const TeamSummary& summary, const TeamMachine& machine) {
    if (!machine.isCompared())
        return {.summary = machine.isSilent ? QObject::tr("It has no snapshot since %1")
                                                  .arg(displayText(snapshotDayText(summary.since)))
                                            : QObject::tr("This is its first snapshot")};
    Compared compared = comparedSnapshots(machine.diff);
    compared.summary =
        QObject::tr("%1 since its snapshot of %2")
            .arg(displayText(machine.diff.changes.empty() ? "No change"
                                                          : counted(machine.diff.changes.size(), "change")),
                 displayText(snapshotDayText(machine.baseline->snapshot.time)));
    return compared;
}

} // namespace

MachinePane::MachinePane(Session& session)
    : session_(session), title_((new Label)->bold()->elided()),
      description_((new Label({}, Tone::Muted))->wrapped()), tabs_(new QTabWidget),
      items_(new AttentionModel(this)), findings_(new FilteredView(makeTable(tr("The machine's findings")))),
      details_(new DecisionPane(session, tr("Select a finding to see more of it."))),
      compared_(std::make_shared<const Compared>()) {
    title_->setObjectName("machineTitle");
    description_->setObjectName("machineDescription");
    findings_->setObjectName("machineFindings");
    findings_->setModel(items_, false);
    sizeColumns(findings_->view(), {"", "a sandbox's name", "*accepted", ""});
    connect(findings_, &FilteredView::currentChanged, this, &MachinePane::showItem);

    const auto addTab = [this](const QString& title) {
        auto* tab = new QWidget;
        tabs_->addTab(tab, title);
        auto* layout = new QVBoxLayout(tab);
        layout->setContentsMargins(0, 6, 0, 0);
        return layout;
    };
    tabs_->setObjectName("machineTabs");
    tabs_->setAccessibleName(tr("The selected machine"));
    tabs_->setDocumentMode(true);
    addTab(tr("Findings"))
        ->addWidget(makeSplitter(Qt::Horizontal, "machineFindingsSplitter", {findings_, details_}, {68, 32}));
    connect(tabs_, &QTabWidget::currentChanged, this, [this, place = addTab(tr("Changes"))] {
        if (changes_ != nullptr)
            return;
        place->addWidget(changes_ = new ComparisonView(session_, "machineChanges"));
        changes_->showCompared(compared_);
    });

    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(0, 4, 0, 0);
    layout->setSpacing(2);
    layout->addWidget(title_);
    layout->addWidget(description_);
    layout->addWidget(tabs_, 1);
}

void MachinePane::showMachine(const TeamSummaryPtr& summary, const TeamMachine* machine) {
    // Emptied first, so that the last machine's rows never stand under this one's name.
    job_.cancel();
    fill({}, {}, std::make_shared<const Compared>());
    findings_->setEmptyMessage({}, machine == nullptr ? tr("Select a machine.") : QString());
    const QString description =
        machine != nullptr ? displayText(joinText(machine->description(), " ")) : QString();
    description_->setText(fontMetrics().elidedText(description.left(2000), Qt::ElideRight, 1800));
    description_->setToolTip(plainToolTip(description.left(4000)));
    title_->setText(machine != nullptr
                        ? displayText(machine->latest->snapshot.owner() + ": " + machine->total.whole())
                        : QString());
    if (machine == nullptr)
        return;
    job_.start(
        [summary, machine](const std::stop_token& /*stop*/) {
            return std::pair(attentionItemsOf(machine->latest->snapshot, summary->now),
                             std::make_shared<const Compared>(changesOfTeamMachine(*summary, *machine)));
        },
        [this, summary](std::pair<std::vector<AttentionItem>, ComparedPtr> shown) {
            findings_->setEmptyMessage({}, tr("Nothing in this snapshot needs attention."));
            fill(summary, std::move(shown.first), shown.second);
        },
        [this](const QString& failure) { findings_->setEmptyMessage(tr("It cannot be shown"), failure); });
}

void MachinePane::fill(const TeamSummaryPtr& summary, std::vector<AttentionItem> items,
                       const ComparedPtr& compared) {
    items_->show(summary, std::move(items));
    findings_->setCurrent(items_->index(0, 0));
    compared_ = compared;
    if (changes_ != nullptr)
        changes_->showCompared(compared_);
}

void MachinePane::showChangesTab(bool changes) {
    tabs_->setCurrentIndex(changes ? 1 : 0);
}

void MachinePane::showItem() {
    const QModelIndex current = findings_->current();
    details_->showText(current.isValid() ? displaySentence(items_->row(current.row()).explanation())
                                         : QString());
}

} // namespace grantscope
