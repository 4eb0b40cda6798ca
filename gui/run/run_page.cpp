#include "gui/run/run_page.h"

#include "engine/sandbox/held/journals.h"
#include "gui/policy/wall_dialog.h"
#include "gui/review/checklist_dialog.h"
#include "gui/run/command_bar.h"
#include "gui/run/events_panel.h"
#include "gui/run/publish_field.h"
#include "gui/run/question_bar.h"
#include "gui/run/save_tool_dialog.h"
#include "gui/run/terminal_view.h"
#include "gui/widgets/actions.h"
#include "gui/widgets/empty_state.h"
#include "gui/widgets/focus.h"
#include "gui/widgets/message_bar.h"
#include "gui/widgets/theme.h"
#include "model/common/text.h"

#include <QCheckBox>
#include <QComboBox>
#include <QMenu>
#include <QPushButton>
#include <QVBoxLayout>

namespace grantscope {

RunPage::RunPage(Session& session)
    : session_(session), controller_(session), command_(new CommandBar(session)), watch_(new QComboBox),
      readOnly_(new QCheckBox(tr("Read-only workspace"))), ask_(new QCheckBox(tr("Ask first"))),
      status_(makeHeading({})), title_((new Label({}, Tone::Muted))->elided()),
      dropped_((new Label({}, Tone::Muted))->elided()), pastRuns_(new QMenu(this)), advice_(new MessageBar),
      notices_(new MessageBar), question_(new QuestionBar(session)), output_(new TerminalView),
      events_(new EventsPanel(session, controller_.events())) {
    makeActions();
    advice_->setObjectName("runAdvice");
    notices_->setObjectName("runNotices");
    welcome_ = new EmptyState(
        tr("Run a tool in the sandbox"),
        tr("Type a command above. It runs in a terminal here, and each refusal appears below as it happens."),
        {example_, shell_});
    welcome_->cover(output_);
    events_->setEmptyMessage({}, tr("Nothing has run yet."));
    passFocus(this, command_);

    auto* layout = new QVBoxLayout(this);
    layout->addLayout(makeCommandRow());
    layout->addLayout(makeStatusRow());
    layout->addWidget(makePanes(), 1);

    connect(events_, &EventsPanel::grantRequested, this, &Page::grantRequested);
    connect(&session, &Session::policyChanged, this, &RunPage::showWorkspaceState);
    connect(&controller_, &RunController::began, this, &RunPage::showBeginning);
    connect(&controller_, &RunController::ended, this, &RunPage::showEnd);
    connect(&controller_, &RunController::pastRunsChanged, this, &RunPage::showPastRuns);
    connect(&controller_, &RunController::problem, this,
            [this](const QString& text) { advice_->showMessage(Tone::Bad, text); });
    connect(&controller_, &RunController::progressed, this, [this](const QString& words) {
        status_->setText(words.isEmpty() ? tr("Running…") : words + "…");
    });
    connect(&session, &Session::stepped, this, [this] {
        if (!learnt_.isEmpty() && advice_->text() == learnt_)
            advice_->clear(); // the changes that it speaks of may be gone
    });
    connectTerminal();
    connect(&controller_, &RunController::noticesChanged, this, [this] {
        QStringList lines;
        for (const std::string& notice : controller_.record().notices)
            if (!namesWaitingChanges(notice)) // the list of changes has them, and stays current
                lines << displaySentence(notice);
        lines.isEmpty() ? notices_->clear() : notices_->showMessage(Tone::Warning, lines.join('\n'));
    });
    connect(&controller_, &RunController::choicesRecalled, this, [this](const LastChoices& choices) {
        if (command_->order() || requested_ || choices.command.empty())
            return;
        command_->setCommandLine(QString::fromStdString(choices.command));
        watch_->setCurrentIndex(watch_->findData(static_cast<int>(choices.watch)));
        readOnly_->setChecked(choices.readOnly);
        ask_->setChecked(choices.ask);
    });
    showWorkspaceState();
    showPastRuns();
    updateActions();
}

RunPage::~RunPage() {
    elsewhere_.clear();
    controller_.disconnect(this);
    delete question_;
}

void RunPage::showEvent(QShowEvent* /*event*/) {
    moveQuestionTo(*questionPlace_);
}

void RunPage::hideEvent(QHideEvent* /*event*/) {
    if (elsewhere_ && isHidden())
        moveQuestionTo(*elsewhere_);
}

void RunPage::moveQuestionTo(QBoxLayout& place) {
    if (place.indexOf(question_) >= 0)
        return;
    place.addWidget(question_);
    question_->setVisible(controller_.question().has_value());
}

void RunPage::connectTerminal() {
    connect(output_, &TerminalView::terminalSizeChanged, &controller_, &RunController::setTerminalSize);
    connect(&controller_, &RunController::screenChanged, this, [this] {
        output_->refresh();
        showDropped();
    });
    connect(&controller_, &RunController::questionChanged, this, [this] {
        question_->ask(controller_.question());
        emit askingChanged(controller_.question().has_value());
    });
    connect(question_, &QuestionBar::answered, &controller_, &RunController::answer);
    connect(&controller_, &RunController::cacheCleared, this, [this](std::uint64_t bytes) {
        advice_->showMessage(Tone::Good, tr("Cleared %1 that runs had cached. Your own caches are unchanged.")
                                             .arg(locale().formattedDataSize(static_cast<qint64>(bytes), 1)));
    });
    connect(events_, &EventsPanel::message, this,
            [this](Tone tone, const QString& text) { advice_->showMessage(tone, text); });
}

void RunPage::makeActions() {
    shell_ = makeAction(this, "openShell", tr("Open a confined shell"),
                        QKeySequence(Qt::CTRL | Qt::SHIFT | Qt::Key_T),
                        [this] { start(interactiveShellOrder(), false); });
    makeItPass_ = makeAction(this, "makeItPass", tr("Make it pass…"), {}, [this] { openChecklist(); });
    makeItPass_->setToolTip(tr("Find the least changes with which this command passes"));
    saveAsTool_ = makeAction(this, "saveAsTool", tr("Save as a tool…"), QKeySequence(Qt::CTRL | Qt::Key_S),
                             [this] { openSaveTool(); });
    saveAsTool_->setToolTip(tr("Turn this command into a specification, to run by name and to measure"));
    clearCache_ =
        makeAction(this, "clearCache", tr("Clear the cache"), {}, [this] { controller_.clearCache(); });
    clearCache_->setToolTip(
        tr("Remove what this workspace's runs have added to their caches. Your own are never changed."));
    record_ = makeAction(this, "recordRuns", tr("Keep a record for undo"));
    record_->setCheckable(true);
    record_->setChecked(true);
    record_->setToolTip(
        tr("Without it, a run is not listed, its changes are not shown, and it cannot be undone"));
    run_ = makeAction(this, "run", tr("Run"), QKeySequence(Qt::CTRL | Qt::Key_R));
    run_->setIcon(themedIcon("play"));
    connect(run_, &QAction::triggered, this, &RunPage::runChosen);
    stop_ = makeAction(this, "stop", tr("Stop"), QKeySequence(Qt::CTRL | Qt::Key_Period));
    stop_->setIcon(themedIcon("stop"));
    connect(stop_, &QAction::triggered, &controller_, &RunController::stop);
    runTraced_ = makeAction(this, "runTraced", tr("Run again with a trace"));
    connect(runTraced_, &QAction::triggered, this, [this] {
        watch_->setCurrentIndex(watch_->findData(static_cast<int>(Watch::Trace)));
        runChosen();
    });
    addToCensus_ = makeAction(this, "addToCensus", tr("Add to census…"), {}, [this] {
        if (const std::optional<RunOrder> order = requested_ ? requested_ : command_->order())
            emit censusRequested(*order);
    });
    compareRuns_ =
        makeAction(this, "compareRuns", tr("Compare two runs…"), {}, [this] { openRunComparison(); });
    addToCensus_->setToolTip(tr("Have every census run this command on this project, without changing it"));
    example_ = makeAction(this, "runExample", tr("Run the example"));
    connect(example_, &QAction::triggered, this, &RunPage::exampleRequested);
    diagnose_ = makeAction(this, "diagnoseRun", tr("Check this machine…"));
    connect(diagnose_, &QAction::triggered, this, &RunPage::diagnosisRequested);
    useLandlock_ = makeAction(this, "useLandlock", tr("Use Landlock…"), {}, [this] {
        connect(openWallDialog(session_, this, WallChoice::Landlock), &QDialog::accepted, run_,
                &QAction::trigger);
    });
    chooseWorkspace_ = makeAction(this, "chooseRunWorkspace", tr("Choose a workspace…"));
    connect(chooseWorkspace_, &QAction::triggered, this, &Page::workspaceRequested);
}

QLayout* RunPage::makeCommandRow() {
    connect(command_, &CommandBar::submitted, run_, &QAction::trigger);
    connect(command_, &CommandBar::changed, this, [this] {
        requested_.reset();
        updateActions();
    });
    auto* past = new QPushButton(themedIcon("history"), tr(" Past runs"));
    past->setMenu(pastRuns_);
    pastRuns_->setObjectName("pastRuns");
    pastRuns_->setStyleSheet("QMenu { menu-scrollable: 1; }");
    auto* row = new QHBoxLayout;
    row->addWidget(command_, 1);
    publish_ = new PublishField;
    connect(publish_, &QLineEdit::returnPressed, run_, &QAction::trigger);
    row->addWidget(publish_, 0, Qt::AlignTop);
    row->addWidget(makeButton(run_, true), 0, Qt::AlignTop);
    row->addWidget(makeButton(stop_), 0, Qt::AlignTop);
    row->addWidget(makeButton(shell_), 0, Qt::AlignTop);
    row->addWidget(past, 0, Qt::AlignTop);
    return row;
}

QLayout* RunPage::makeStatusRow() {
    status_->setObjectName("runStatus");
    dropped_->setObjectName("droppedOutput");
    readOnly_->setObjectName("readOnly");
    ask_->setObjectName("ask");
    ask_->setToolTip(
        tr("What nothing grants waits while you decide. Credentials and denials are never asked about."));
    watch_->setObjectName("watch");
    watch_->setAccessibleName(tr("What to watch"));
    watch_->addItem(tr("Watch refusals"), static_cast<int>(Watch::Skeleton));
    watch_->addItem(tr("Trace everything"), static_cast<int>(Watch::Trace));
    watch_->addItem(tr("Do not watch"), static_cast<int>(Watch::Off));
    watch_->setToolTip(
        tr("A trace also shows admitted paths, writes to read-only mounts and sockets, but slows the run."));
    auto* more = new QPushButton(tr("More"));
    more->setMenu(new QMenu(more));
    more->menu()->setToolTipsVisible(true);
    more->menu()->addActions({compareRuns_, addToCensus_, clearCache_, record_});

    auto* row = new QHBoxLayout;
    row->setSpacing(10);
    row->addWidget(status_);
    for (QAction* nextStep : {makeItPass_, saveAsTool_}) {
        QPushButton* button = makeButton(nextStep);
        button->hide();
        connect(nextStep, &QAction::enabledChanged, button, &QWidget::setVisible);
        row->addWidget(button);
    }
    row->addWidget(title_, 1);
    row->addWidget(dropped_);
    row->addWidget(ask_);
    row->addWidget(readOnly_);
    row->addWidget(watch_);
    row->addWidget(more);
    return row;
}

void RunPage::run(const RunOrder& order) {
    requested_ = order;
    runChosen();
}

void RunPage::runCommandLine(const QString& line) {
    command_->setCommandLine(line);
    requested_.reset();
    runChosen();
}

void RunPage::runChosen() {
    if (const std::optional<RunOrder> order = requested_ ? requested_ : command_->order())
        start(*order, true);
}

void RunPage::openChecklist() {
    session_.afterSaves(this, [this](const QString& failure) {
        if (!failure.isEmpty())
            return advice_->showMessage(Tone::Bad, failure);
        if (!makeItPass_->isEnabled())
            return;
        auto* dialog = new ChecklistDialog(session_, *shown_, readOnly_->isChecked(), controller_.evidence(),
                                           output_->text().right(65536).toStdString(), this);
        connect(dialog, &ChecklistDialog::passed, this, [this](const QString& summary) {
            advice_->showMessage(Tone::Good, learnt_ = summary, {run_});
        });
        dialog->open();
    });
}

void RunPage::openSaveTool() {
    auto* dialog =
        new SaveToolDialog(session_, shownLine_, !shownReadOnly_, !controller_.record().hosts.empty(), this);
    connect(dialog, &SaveToolDialog::saved, this,
            [this](const std::string& file) { emit editRequested(file, 0); });
    dialog->open();
}

void RunPage::start(const RunOrder& order, bool repeatable) {
    controller_.setTerminalSize(output_->terminalSize());
    controller_.start(publish_->appliedTo(order),
                      {command_->commandLine().toStdString(),
                       static_cast<Watch>(watch_->currentData().toInt()), readOnly_->isChecked(),
                       ask_->isChecked(), record_->isChecked()});
    if (repeatable)
        shown_ = order;
    if (repeatable && !requested_ && command_->isOnCommandLine())
        shownLine_ = command_->commandLine();
    shownReadOnly_ = readOnly_->isChecked();
    output_->setFocus();
}

void RunPage::updateActions() {
    const bool ready = !controller_.running() && (requested_ || command_->order());
    run_->setEnabled(ready);
    // The command bar does not show a tool that another page asked for, so the button names it.
    run_->setText(requested_ ? tr("Run %1 again").arg(withoutMnemonics(requested_->title.section(' ', 0, 0)))
                             : tr("Run"));
    runTraced_->setEnabled(ready);
    makeItPass_->setEnabled(shown_ && !controller_.running() && controller_.record().result.commandFailed());
    saveAsTool_->setEnabled(!shownLine_.isEmpty() && !controller_.running() &&
                            controller_.record().result.succeeded());
    addToCensus_->setEnabled(requested_ || command_->order());
    compareRuns_->setEnabled(controller_.pastRuns().size() > 1);
    stop_->setEnabled(controller_.running());
    for (QAction* action : {shell_, clearCache_})
        action->setEnabled(!controller_.running());
    output_->setLive(controller_.running());
    for (QAction* action : pastRuns_->actions())
        action->setEnabled(!controller_.running() && !controller_.pastRuns().empty());
}

void RunPage::showBeginning() {
    const RunRecord& record = controller_.record();
    shown_.reset();
    shownLine_.clear();
    welcome_->hide();
    output_->setScreen(controller_.screen());
    advice_->clear();
    notices_->clear();
    showDropped();
    showChanges();
    status_->setText(tr("Running…"));
    status_->setTone(Tone::Info);
    title_->setText(displayText(record.title) + " · " + startTimeOf(record));
    events_->showQuietRows(false);
    events_->setEmptyMessage({}, record.watch == Watch::Off ? tr("This run is confined, but not watched.")
                                                            : tr("No refusals so far."));
    updateActions();
}

void RunPage::showEnd() {
    const RunRecord& record = controller_.record();
    const RunResult& result = record.result;
    status_->setText(displayText(result.summary()));
    status_->setTone(result.succeeded()                      ? Tone::Good
                     : result.end == RunResult::End::Stopped ? Tone::Muted
                                                             : Tone::Bad);
    if (record.watch != Watch::Off)
        events_->setEmptyMessage({}, result.end == RunResult::End::SetupFailed ? tr("Nothing ran.")
                                                                               : tr("No refusal was seen."));
    title_->setText(displayText(record.title) + " · " + startTimeOf(record));
    showChanges();
    updateActions();

    const bool refused = controller_.events().tally()->total(Prominence::Refused) > 0;
    const RunAdvice advice = adviseOn(result, record.watch);
    QStringList causes;
    for (const std::string& cause : advice.causes)
        // Flags are for the command line. Here Grant and Make it pass do the same.
        if (!cause.starts_with("run again with: ") && !cause.starts_with("first: mkdir"))
            causes << (cause == result.message && result.commandFailed() ? displayLines(cause)
                                                                         : displaySentence(cause));
    if (result.end == RunResult::End::SetupFailed && landlockWouldHelp(result.failure))
        advice_->showMessage(Tone::Bad, causes.join('\n') + tr("\nThe weaker Landlock wall would work here."),
                             {useLandlock_, diagnose_});
    else if (result.end == RunResult::End::SetupFailed)
        advice_->showMessage(Tone::Bad, causes.join('\n'), {lacksWorkspace_ ? chooseWorkspace_ : diagnose_});
    else if (!causes.isEmpty())
        advice_->showMessage(result.message.empty() ? Tone::Warning : Tone::Bad, causes.join('\n'));
    else if (!advice.blindSpot.empty() && !refused)
        advice_->showMessage(
            Tone::Info, tr("No refusal explains the failure, but %1.").arg(displayText(advice.blindSpot)),
            {runTraced_});
    if (result.commandFailed())
        refused ? events_->selectLikeliestCause(record.output) : events_->showQuietRows(true);
}

void RunPage::showDropped() {
    const auto lines = static_cast<std::uint64_t>(controller_.screen()->extent().droppedLines);
    dropped_->setText(lines > 0 ? tr("%1 earlier lines not kept").arg(displayCount(lines)) : QString());
}

void RunPage::showWorkspaceState() {
    const bool lacks = session_.policy() && !session_.policy()->workspace();
    if (std::exchange(lacksWorkspace_, lacks) == lacks)
        return;
    if (lacks)
        advice_->showMessage(Tone::Info,
                             tr("A run needs a workspace: the project directory that it may change."),
                             {chooseWorkspace_});
    else
        advice_->clear();
}

} // namespace grantscope
