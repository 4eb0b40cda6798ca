// The part of the Run page that shows the record: a run's changed files, undo, and earlier runs.

#include "engine/actions/held_changes.h"
#include "gui/compare/compare_runs_dialog.h"
#include "gui/run/change_view.h"
#include "gui/run/changes_panel.h"
#include "gui/run/events_panel.h"
#include "gui/run/question_bar.h"
#include "gui/run/run_page.h"
#include "gui/run/terminal_view.h"
#include "gui/run/undo_dialog.h"
#include "gui/widgets/actions.h"
#include "gui/widgets/message_bar.h"
#include "gui/widgets/splitter.h"
#include "gui/widgets/theme.h"
#include "model/common/text.h"

#include <QDateTime>
#include <QMenu>
#include <QStackedWidget>

namespace grantscope {

QString RunPage::startTimeOf(const RunRecord& record) {
    return QDateTime::fromSecsSinceEpoch(std::chrono::system_clock::to_time_t(record.started))
        .toString("yyyy-MM-dd HH:mm:ss");
}

// A file's diff takes the terminal's place, since it needs the width and the run has ended by then.
QWidget* RunPage::makePanes() {
    changes_ = new ChangesPanel(controller_.changes());
    change_ = new ChangeView({changes_->acceptSelectedAction(), changes_->undoSelectedAction()});
    upper_ = new QStackedWidget;
    upper_->addWidget(output_);
    upper_->addWidget(change_);
    connect(changes_, &ChangesPanel::choiceChanged, this, &RunPage::showChosenChange);
    connect(changes_, &ChangesPanel::undoRequested, this, &RunPage::openUndo);
    connect(changes_, &ChangesPanel::acceptRequested, this, &RunPage::acceptChanges);
    connect(change_, &ChangeView::closed, changes_, &ChangesPanel::clearChoice);
    // A bar takes its room from the output, so that no button moves when it appears.
    auto* withBars = new QWidget;
    auto* column = new QVBoxLayout(withBars);
    column->setContentsMargins({});
    column->addWidget(upper_, 1);
    column->addWidget(notices_);
    column->addWidget(advice_);
    column->addLayout(questionPlace_ = new QVBoxLayout);
    questionPlace_->addWidget(question_);
    QWidget* lower = makeSplitter(Qt::Horizontal, "runChanges", {events_, changes_}, {58, 42});
    changes_->hide();
    return makeSplitter(Qt::Vertical, "runOutput", {withBars, lower}, {48, 52});
}

void RunPage::showChanges() {
    const std::optional<ProjectState> project = controller_.project();
    const bool any = project && controller_.changes().rowCount() > 0;
    if (any)
        controller_.changes().setUndone({*project, controller_.changes().changes()->id});
    changes_->setVisible(any);
    events_->setNarrow(any);
}

void RunPage::showChosenChange() {
    const ChangeRow* row = changes_->chosenRow();
    const std::optional<ProjectState> project = controller_.project();
    if (row != nullptr && project)
        change_->showChange(*project, controller_.changes(), *row);
    upper_->setCurrentWidget(row != nullptr && project ? static_cast<QWidget*>(change_) : output_);
}

void RunPage::reloadHeldChanges() {
    const std::shared_ptr<const RunChanges> shown = controller_.changes().changes();
    if (!shown || shown->held.empty())
        return;
    acceptJob_.start([project = controller_.project().value(),
                      shown](const std::stop_token& /*stop*/) { return heldChangesOf(project, shown->id); },
                     [this, shown](std::vector<HeldChange> held) {
                         if (controller_.changes().changes() != shown)
                             return;
                         controller_.changes().setHeld(std::move(held));
                         showChosenChange();
                     },
                     [this](const QString& failure) { advice_->showMessage(Tone::Bad, failure); });
}

void RunPage::acceptChanges(const std::vector<std::string>& paths) {
    if (paths.empty())
        return;
    const ProjectState project = controller_.project().value();
    acceptJob_.start([project, paths, id = controller_.changes().changes()->id](
                         const std::stop_token& /*stop*/) { return acceptHeldChanges(project, id, paths); },
                     [this, project](const std::vector<HeldOutcome>& outcomes) {
                         QStringList accepted;
                         QStringList refused;
                         for (const auto& [path, problem] : outcomes) {
                             const QString name = displayText(nameInWorkspace(path, project.workspace()));
                             problem.empty()
                                 ? accepted << name
                                 : refused << tr("%1 still waits: %2.").arg(name, displayText(problem));
                         }
                         if (!refused.isEmpty())
                             advice_->showMessage(Tone::Warning, refused.join('\n'));
                         else if (!accepted.isEmpty())
                             advice_->showMessage(Tone::Good, tr("Accepted %1.").arg(accepted.join(", ")));
                         reloadHeldChanges();
                     },
                     [this](const QString& failure) { advice_->showMessage(Tone::Bad, failure); });
}

void RunPage::openUndo(const std::vector<std::string>& paths, bool redo) {
    const RunRecord& record = controller_.record();
    auto* dialog =
        new UndoDialog(controller_.project().value(), {controller_.changes().changes()->id, paths, redo},
                       displayText(record.title), this);
    connect(dialog, &UndoDialog::undone, this, [this](Tone tone, const QString& summary) {
        advice_->showMessage(tone, summary);
        showChanges();
        reloadHeldChanges();
        showPastRuns();
    });
    dialog->open();
}

void RunPage::openRunComparison() {
    const std::optional<ProjectState> project = controller_.project();
    if (!project)
        return;
    auto* dialog = new CompareRunsDialog(session_, *project, controller_.pastRuns(), this);
    connect(dialog, &CompareRunsDialog::grantRequested, this, &Page::grantRequested);
    dialog->open();
}

void RunPage::showPastRuns() {
    pastRuns_->clear();
    const std::optional<ProjectState> project = controller_.project();
    for (const PastRun& past : controller_.pastRuns()) {
        const RunRecord& record = past.record;
        QString outcome = displayText(record.result.summary());
        if (record.changeCount > 0)
            outcome += (project && UndoneMarks(*project, record.id).whole() ? tr(" · %1 undone")
                                                                            : tr(" · %1 changed"))
                           .arg(displayCount(record.changeCount));
        const QString title = fontMetrics().elidedText(displayText(record.title), Qt::ElideRight, 320);
        pastRuns_->addAction(
            toneIcon(record.result.succeeded() ? Tone::Good : Tone::Bad),
            withoutMnemonics(QStringLiteral("%1   %2\t%3").arg(startTimeOf(record), title, outcome)), this,
            [this, past] { controller_.reopen(past); });
    }
    if (pastRuns_->isEmpty())
        pastRuns_->addAction(tr("None in this workspace yet"));
    updateActions();
}

} // namespace grantscope
