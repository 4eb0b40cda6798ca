#include "gui/snapshots/snapshots_dialog.h"

#include "engine/base/paths.h"
#include "engine/base/text.h"
#include "engine/policy/files/operator_file.h"
#include "engine/review/snapshot/snapshot_file.h"
#include "gui/compare/comparison_view.h"
#include "gui/snapshots/machine_pane.h"
#include "gui/widgets/actions.h"
#include "gui/widgets/dialog_frame.h"
#include "gui/widgets/file_dialogs.h"
#include "gui/widgets/filtered_view.h"
#include "gui/widgets/item_views.h"
#include "gui/widgets/message_bar.h"
#include "gui/widgets/splitter.h"
#include "model/common/text.h"
#include "model/compare/compared_snapshots.h"

#include <QDateEdit>
#include <QDesktopServices>
#include <QLineEdit>
#include <QPushButton>
#include <QUrl>

namespace grantscope {
namespace {

std::pair<QString, ComparedPtr> compareSnapshotFiles(const std::vector<std::string>& files) {
    MachineSnapshot before = readMachineSnapshot(files.at(0));
    MachineSnapshot after = readMachineSnapshot(files.at(1));
    if (after.time < before.time)
        std::swap(before, after);
    const auto side = [](const MachineSnapshot& snapshot) {
        return displayText(snapshot.owner() + " on " + snapshotDayText(snapshot.time));
    };
    return {QObject::tr("From %1 to %2").arg(side(before), side(after)),
            std::make_shared<const Compared>(comparedSnapshots(diffMachineSnapshots(before, after)))};
}

} // namespace

SnapshotsDialog::SnapshotsDialog(Session& session, std::string directory, std::vector<std::string> files,
                                 QWidget* parent)
    : QDialog(parent), session_(session), directory_(std::move(directory)), files_(std::move(files)),
      model_(new TeamModel(this)), machines_(new FilteredView(makeTable(tr("Machines")))),
      pane_(new MachinePane(session)), headline_(new MessageBar), skipped_(new MessageBar),
      outcome_(new MessageBar), since_(new QDateEdit) {
    headline_->setObjectName("teamHeadline");
    headline_->setClosable(false);
    skipped_->setObjectName("skippedSnapshots");
    skipped_->setShownLines(1);
    outcome_->setObjectName("summaryOutcome");
    machines_->setObjectName("machines");
    machines_->setModel(model_);
    makeControls();
    QDialogButtonBox* buttons =
        furnishDialog(*this, tr("Snapshots in %1").arg(displayPath(session.realMachine(), directory_)),
                      {headline_, skipped_, outcome_,
                       makeSplitter(Qt::Vertical, "snapshots", {machines_, pane_}, {50, 50})},
                      {1200, 860});
    buttons->addButton(makeButton(save_), QDialogButtonBox::ActionRole);
    // Return in the filter or the date must not press a button.
    for (QPushButton* button : findChildren<QPushButton*>())
        button->setAutoDefault(false);

    connect(machines_, &FilteredView::currentChanged, this, &SnapshotsDialog::showSelected);
    connect(machines_->view(), &QAbstractItemView::clicked, this, [this](const QModelIndex& index) {
        if (index.column() > 0 && index.column() <= model_->changesColumn())
            pane_->showChangesTab(index.column() == model_->changesColumn());
    });
    machines_->view()->setFocus();
    summarize(true);
}

void SnapshotsDialog::makeControls() {
    since_->setObjectName("changesSince");
    since_->setAccessibleName(tr("Changes since"));
    since_->setDisplayFormat("yyyy-MM-dd");
    since_->setCalendarPopup(true);
    // Its size hint leaves no room for the style's padding.
    since_->setMinimumWidth(fontMetrics().horizontalAdvance("8888-88-88") + 52);
    since_->setKeyboardTracking(false);
    since_->setMaximumDate(QDate::currentDate());
    since_->setDate(QDateTime::fromSecsSinceEpoch(defaultSince(std::time(nullptr))).date());
    connect(since_, &QDateEdit::dateChanged, this, [this] { summarize(false); });
    machines_->addToBar(new Label(tr("Changes since")), true);
    machines_->addToBar(since_, true);
    machines_->addToBar(makeButton(makeAction(this, "readSnapshotsAgain", tr("Read again"),
                                              QKeySequence(Qt::Key_F5), [this] { summarize(true); })));

    makeAction(this, "filterMachines", tr("Filter"), QKeySequence::Find,
               [this] { machines_->filterEdit()->setFocus(); });
    listSkipped_ = makeAction(this, "listSkippedSnapshots", tr("List them…"), {}, [this] { listSkipped(); });
    save_ = makeAction(this, "saveSummary", tr("Save as a page…"), QKeySequence::Save, [this] {
        chooseFileToSave(this, tr("Save the summary as one HTML page"),
                         joinPath(session_.realMachine().home(),
                                  "snapshots-" + snapshotDayText(std::time(nullptr)) + ".html"),
                         [this](const std::string& file) { savePage(file); });
    });
}

void SnapshotsDialog::summarize(bool readAgain) {
    if (readAgain)
        folder_.reset();
    save_->setEnabled(false);
    machines_->setEmptyMessage({}, tr("Reading the snapshots…"));
    job_.start(
        [folder = folder_, directory = directory_, files = files_,
         since = since_->date().startOfDay().toSecsSinceEpoch()](const std::stop_token& stop) {
            const std::time_t now = std::time(nullptr);
            return std::make_shared<const TeamSummary>(summarizeTeam(
                folder ? folder
                       : std::make_shared<const SnapshotFolder>(files.empty()
                                                                    ? readSnapshotFolder(directory, now, stop)
                                                                    : readSnapshotFiles(files, now, stop)),
                since, now));
        },
        [this](const TeamSummaryPtr& summary) { showSummary(summary); },
        [this](const QString& failure) {
            model_->show({});
            skipped_->clear();
            headline_->showMessage(Tone::Bad, failure);
            machines_->setEmptyMessage(tr("Nothing was read"), {});
        });
}

void SnapshotsDialog::showSummary(const TeamSummaryPtr& summary) {
    const TeamMachine* selected = model_->machineAt(machines_->current());
    const std::string owner = selected != nullptr ? selected->latest->snapshot.owner() : std::string();
    const StyledText headline = summary->headline();
    headline_->showMessage(toneOf(headline.style), displayText(headline.text));
    if (const std::vector<SkippedSnapshot>& skipped = summary->folder->skipped; skipped.empty())
        skipped_->clear();
    else if (folder_ != summary->folder)
        skipped_->showMessage(
            Tone::Warning,
            (skipped.size() > 1 ? tr("Skipped %1 files, such as ").arg(skipped.size()) : tr("Skipped ")) +
                displayText(skipped.front().sentence()),
            skipped.size() > 1 ? QList<QAction*>{listSkipped_} : QList<QAction*>());
    folder_ = summary->folder;
    machines_->setEmptyMessage(tr("No snapshots"),
                               tr("Each person adds one with: grantscope snapshot save FOLDER"));
    model_->show(summary);
    sizeColumns(machines_->view(), model_->samples());
    machines_->setCurrent(model_->indexOfOwner(owner));
    save_->setEnabled(!summary->machines.empty());
}

void SnapshotsDialog::showSelected() {
    pane_->showMachine(model_->summary(), model_->machineAt(machines_->current()));
}

void SnapshotsDialog::listSkipped() {
    if (!model_->summary())
        return;
    auto* dialog = new QDialog(this);
    auto* model = new SkippedSnapshotsModel(dialog);
    model->setRows(model_->summary()->folder->skipped);
    auto* table = new FilteredView(makeTable(tr("Skipped files")));
    table->setObjectName("skippedFiles");
    table->setModel(model);
    sizeColumns(table->view(), {" 2026-12-31T140500Z-someone@a-laptop.json", ""});
    furnishDialog(*dialog, tr("Skipped files"), {table}, {1000, 400});
    dialog->open();
}

void SnapshotsDialog::savePage(const std::string& file) {
    if (!model_->summary())
        return;
    saveJob_.start(
        [machine = session_.machine(), options = session_.options(), summary = model_->summary(),
         file](const std::stop_token& /*stop*/) {
            OperatorFile(*loadPolicy(machine, options), file).save(teamSummaryPage(*summary));
            return true;
        },
        [this, file](bool /*saved*/) {
            QAction* open = makeAction(outcome_, "openSavedSummary", tr("Open"), {}, [file] {
                QDesktopServices::openUrl(QUrl::fromLocalFile(QString::fromStdString(file)));
            });
            outcome_->showMessage(Tone::Info, tr("Saved %1.").arg(displayPath(session_.realMachine(), file)),
                                  {open});
        },
        [this](const QString& failure) { outcome_->showMessage(Tone::Bad, failure); });
}

void openSnapshotFiles(Session& session, const std::vector<std::string>& files, QWidget* parent) {
    if (files.size() != 2)
        return (new SnapshotsDialog(session, parentPath(files.at(0)), files, parent))->show();
    auto* dialog = new QDialog(parent);
    Label* sides = (new Label)->elided();
    sides->setObjectName("snapshotSides");
    auto* view = new ComparisonView(session, "snapshotChanges");
    furnishDialog(*dialog, QObject::tr("Compare two snapshots"), {sides, view}, {1000, 600});
    auto* job = new Job;
    job->setParent(dialog);
    job->start([files](const std::stop_token& /*stop*/) { return compareSnapshotFiles(files); },
               [sides, view](const std::pair<QString, ComparedPtr>& result) {
                   sides->setText(result.first);
                   view->showCompared(result.second);
               },
               [view](const QString& failure) { view->showFailure(failure); });
    dialog->show();
}

} // namespace grantscope
