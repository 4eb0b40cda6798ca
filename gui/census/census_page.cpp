#include "gui/census/census_page.h"

#include "engine/actions/own_commands.h"
#include "engine/census/stored.h"
#include "gui/census/diff_view.h"
#include "gui/census/history_view.h"
#include "gui/census/measure_dialog.h"
#include "gui/census/report_view.h"
#include "gui/widgets/actions.h"
#include "gui/widgets/empty_state.h"
#include "gui/widgets/focus.h"
#include "gui/widgets/message_bar.h"
#include "gui/widgets/theme.h"
#include "model/census/census_sources.h"
#include "model/common/text.h"

#include <QInputDialog>
#include <QProgressBar>
#include <QPushButton>
#include <QStackedWidget>
#include <QTabWidget>
#include <QVBoxLayout>

namespace grantscope {

CensusPage::CensusPage(Session& session, OpenReport& report)
    : session_(session), report_(report), comparison_(session), messages_(new MessageBar),
      tabs_(new QTabWidget), reportView_(new CensusReportView(session, report)),
      diffView_(new CensusDiffView(session, comparison_)), changesTab_(new QStackedWidget),
      measure_(makeAction(this, "measure", tr("Measure this machine…"), QKeySequence(Qt::CTRL | Qt::Key_M),
                          [this] { askWhatToMeasure(); })) {
    messages_->setObjectName("censusMessages");
    measure_->setIcon(themedIcon("play"));
    QAction* example = makeAction(this, "compareExample", tr("See an example"), {}, [this] {
        history_->showExample();
        compare(upgradeExampleSources[0], upgradeExampleSources[1]);
    });
    makeAction(this, "compareCensuses", tr("Compare censuses"), {}, [this] {
        if (!compareLastTwo(true))
            tabs_->setCurrentWidget(changesTab_);
    });
    history_ = new CensusHistoryView(session, {measure_, example});
    makeChangesTab(example);
    connect(history_, &CensusHistoryView::comparisonRequested, this,
            [this](const ComparedSide& before, const ComparedSide& after, const std::string& tool) {
                diffView_->wantTool(tool);
                compareSides(before, after);
            });
    connect(reportView_, &CensusReportView::comparisonRequested, this, &CensusPage::compareSides);
    connect(reportView_, &CensusReportView::grantRequested, this, &Page::grantRequested);
    connect(reportView_, &CensusReportView::problem, this, &CensusPage::showProblem);
    connect(&comparison_, &CensusComparison::problem, this, &CensusPage::showProblem);
    connect(&report, &OpenReport::changed, this, &CensusPage::followReport);

    tabs_->setObjectName("censusTabs");
    tabs_->setDocumentMode(true);
    tabs_->addTab(history_, tr("History"));
    tabs_->addTab(changesTab_, tr("Changes"));
    tabs_->addTab(reportView_, tr("Report"));
    auto* corner = new QWidget;
    (new QHBoxLayout(corner))->addWidget(makeButton(measure_));
    corner->layout()->setContentsMargins(0, 0, 0, 5);
    tabs_->setCornerWidget(corner);
    // Below the tabs, so that no button moves when either appears.
    auto* layout = new QVBoxLayout(this);
    layout->addWidget(tabs_, 1);
    layout->addWidget(makeProgressLine());
    layout->addWidget(messages_);
    setMeasuring(false);
    passFocus(this, history_);
    connect(tabs_, &QTabWidget::currentChanged, this, [this] { passFocus(this, tabs_->currentWidget()); });
    if (compareLastTwo(false))
        tabs_->setCurrentWidget(changesTab_);
}

void CensusPage::makeChangesTab(QAction* example) {
    QAction* open = makeAction(this, "openTwoReports", tr("Open two reports…"));
    connect(open, &QAction::triggered, this, &Page::openRequested);
    connect(diffView_, &CensusDiffView::grantRequested, this, &Page::grantRequested);
    connect(diffView_, &CensusDiffView::problem, this, &CensusPage::showProblem);
    changesTab_->addWidget(
        new EmptyState(tr("Nothing is compared yet"),
                       tr("Measure this machine before and after an upgrade to see what its "
                          "tools newly do, or open two reports."),
                       {open, example}));
    changesTab_->addWidget(diffView_);
    connect(&comparison_, &CensusComparison::changed, this, [this](bool sameSides) {
        if (sameSides)
            return;
        const bool wasShowing = diffView_->isVisible();
        changesTab_->setCurrentWidget(diffView_);
        passFocus(changesTab_, diffView_);
        if (std::exchange(revealsComparison_, false))
            tabs_->setCurrentWidget(changesTab_);
        if (!wasShowing && diffView_->isVisible())
            diffView_->setFocus();
    });
}

bool CensusPage::compareLastTwo(bool reveal) {
    try {
        const std::optional<std::pair<std::string, std::string>> two =
            lastTwoCensusSources(session_.machine());
        if (!two)
            return false;
        followsLatest_ = true;
        revealsComparison_ = reveal;
        // Until the reports are read, "Nothing is compared yet" would be untrue.
        changesTab_->widget(0)->hide();
        comparison_.compare({two->first}, {two->second});
        return true;
    } catch (const Error& error) {
        showProblem(displayLines(error.what()));
        return false;
    }
}

// This machine's latest also arrives unasked: at the start, and when another page has measured a tool.
void CensusPage::followReport() {
    history_->refresh();
    if (report_.file() != defaultCensusSource(session_.machine())) {
        messages_->clear();
        tabs_->setCurrentWidget(reportView_);
    } else if (followsLatest_) {
        compareLastTwo(revealsComparison_);
    }
}

QWidget* CensusPage::makeProgressLine() {
    progress_ = new QProgressBar;
    progress_->setAccessibleName(tr("Progress of the census"));
    progress_->setTextVisible(false);
    progress_->setMaximumHeight(8);
    progressText_ = (new Label)->elided();
    progressText_->setObjectName("censusProgress");
    progressLine_ = new QWidget;
    QAction* cancel =
        makeAction(progressLine_, "cancelCensus", tr("Cancel"), QKeySequence(Qt::CTRL | Qt::Key_Period));
    connect(cancel, &QAction::triggered, &measurement_, &CensusMeasurement::cancel);

    connect(&measurement_, &CensusMeasurement::progressed, this,
            [this](int done, int total, const QString& last) {
                progress_->setRange(0, total);
                progress_->setValue(done);
                const QString count = tr("Measured %1 of %2 commands").arg(done).arg(total);
                progressText_->setText(last.isEmpty() ? count : count + " · " + last);
            });
    connect(&measurement_, &CensusMeasurement::finished, this, &CensusPage::showMeasured);
    connect(&measurement_, &CensusMeasurement::failed, this, [this](const QString& message) {
        setMeasuring(false);
        showProblem(message);
    });

    auto* line = new QHBoxLayout(progressLine_);
    line->setContentsMargins(2, 0, 0, 0);
    line->addWidget(progressText_, 1);
    line->addWidget(progress_, 1);
    line->addWidget(makeButton(cancel));
    return progressLine_;
}

void CensusPage::askWhatToMeasure() {
    auto* dialog = new MeasureDialog(session_, lastRequest_, this);
    connect(dialog, &QDialog::accepted, this, [this, dialog] {
        lastRequest_ = dialog->request();
        measuresNewCommand_ = false;
        startMeasuring(lastRequest_);
    });
    dialog->open();
}

void CensusPage::addCommand(const RunOrder& order) {
    commandJob_.start(
        [machine = session_.machine(), policy = session_.policy(),
         title = order.title.toStdString()](const std::stop_token& /*stop*/) {
            return suggestCensusName(loadCensusCatalog(machine), policy ? policy->inputs().workspace : "",
                                     title);
        },
        [this, order](const std::string& name) { askForCommandName(order, name); },
        [this](const QString& message) { showProblem(message); });
}

void CensusPage::askForCommandName(const RunOrder& order, const std::string& proposed) {
    auto* dialog = new QInputDialog(this);
    dialog->setObjectName("commandName");
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setWindowTitle(tr("Add to the census"));
    dialog->setLabelText(tr("Every census will run this command on this project, with a made-up home.\n"
                            "Whatever it writes is thrown away.\n\nIts name in reports:"));
    dialog->setTextValue(displayText(proposed));
    dialog->setOkButtonText(tr("Add and measure"));
    connect(dialog, &QInputDialog::textValueSelected, this, [this, order](const QString& typed) {
        commandJob_.start(
            [machine = session_.machine(), options = session_.options(), order,
             name = typed.trimmed().toStdString()](const std::stop_token& /*stop*/) {
                const PolicyPtr policy = loadPolicy(machine, options);
                RunRequest request;
                order.prepare(policy->inputs(), request);
                addCensusCommand(machine, censusToolFor(name, *policy, request));
                return name;
            },
            [this](const std::string& name) {
                reportView_->wantTool(name);
                if (!lastRequest_.only.empty())
                    lastRequest_.only.push_back(name);
                measuresNewCommand_ = measure_->isEnabled();
                if (measuresNewCommand_)
                    startMeasuring({.only = {name}, .modes = lastRequest_.modes});
                else
                    messages_->showMessage(
                        Tone::Good, tr("Added %1. The next census will run it.").arg(displayText(name)));
            },
            [this](const QString& message) { showProblem(displaySentence(message.toStdString())); });
    });
    dialog->open();
}

void CensusPage::startMeasuring(const CensusRequest& request) {
    messages_->clear();
    setMeasuring(true);
    session_.afterSaves(this, [this, request](const QString& failure) {
        if (failure.isEmpty())
            return measurement_.start(session_, request);
        setMeasuring(false);
        showProblem(failure);
    });
}

void CensusPage::setMeasuring(bool measuring) {
    measure_->setEnabled(!measuring);
    progress_->setRange(0, 0);
    progressText_->setText(tr("Starting the census"));
    progressLine_->setVisible(measuring);
}

void CensusPage::showMeasured(const ReportPtr& report, const std::string& file, const QString& notice) {
    setMeasuring(false);
    report_.show(report, file);
    // A tool that was just added has nothing to be compared with, and its report is the news.
    if (report->pendingRecords > 0 || std::exchange(measuresNewCommand_, false) || !compareLastTwo(true))
        tabs_->setCurrentWidget(reportView_);
    if (!notice.isEmpty())
        messages_->showMessage(Tone::Warning, notice);
    else if (report->pendingRecords == 0) // an unfinished report says so itself
        messages_->showMessage(Tone::Info, tr("The census is finished, and kept in the history."));
}

void CensusPage::compare(const std::string& file, const std::string& otherFile) {
    compareSides({file}, {otherFile});
}

void CensusPage::showLatest(const std::string& tool) {
    const std::string latest = storedCensusFile(session_.machine(), StoredCensus::Latest);
    if (fileKind(latest) == FileKind::Absent)
        return;
    reportView_->wantTool(tool);
    tabs_->setCurrentWidget(reportView_);
    report_.open(latest);
}

void CensusPage::compareSides(const ComparedSide& before, const ComparedSide& after) {
    messages_->clear();
    followsLatest_ = false;
    revealsComparison_ = true;
    comparison_.compare(before, after, CensusComparison::Order::OlderFirst);
}

void CensusPage::showProblem(const QString& message) {
    changesTab_->currentWidget()->show();
    messages_->showMessage(Tone::Bad, message);
}

} // namespace grantscope
