#include "gui/census/census_page.h"

#include "engine/actions/own_commands.h"
#include "engine/census/stored.h"
#include "gui/census/diff_view.h"
#include "gui/census/measure_dialog.h"
#include "gui/census/report_view.h"
#include "gui/widgets/actions.h"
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
namespace {

// What a fresh census is best compared with: the one before it, or else the published one.
std::string earlierCensusSource(const Machine& machine) {
    const std::string previous = storedCensusFile(machine, StoredCensus::Previous);
    return fileKind(previous) != FileKind::Absent ? previous : std::string();
}

} // namespace

CensusPage::CensusPage(Session& session, OpenReport& report)
    : session_(session), report_(report), comparison_(session), messages_(new MessageBar),
      tabs_(new QTabWidget), reportView_(new CensusReportView(session, report)),
      measure_(makeAction(this, "measure", tr("Measure this machine…"), QKeySequence(Qt::CTRL | Qt::Key_M))),
      compareWithEarlier_(makeAction(this, "compareWithEarlier", {})) {
    messages_->setObjectName("censusMessages");
    measure_->setIcon(themedIcon("play"));
    connect(measure_, &QAction::triggered, this, &CensusPage::askWhatToMeasure);
    connect(compareWithEarlier_, &QAction::triggered, this, [this] {
        compare(earlierCensusSource(session_.machine()),
                storedCensusFile(session_.machine(), StoredCensus::Latest));
    });
    connect(reportView_, &CensusReportView::comparisonRequested, this, &CensusPage::compareSides);
    connect(reportView_, &CensusReportView::grantRequested, this, &Page::grantRequested);
    connect(reportView_, &CensusReportView::problem, this, &CensusPage::showProblem);
    connect(&comparison_, &CensusComparison::problem, this, &CensusPage::showProblem);
    connect(&report, &OpenReport::changed, this, [this] {
        messages_->clear();
        tabs_->setCurrentWidget(reportView_);
    });

    tabs_->setObjectName("censusTabs");
    tabs_->setDocumentMode(true);
    tabs_->addTab(reportView_, tr("Report"));
    tabs_->addTab(makeChangesTab(), tr("Changes"));
    auto* corner = new QWidget;
    (new QHBoxLayout(corner))->addWidget(makeButton(measure_));
    corner->layout()->setContentsMargins(0, 0, 0, 5);
    tabs_->setCornerWidget(corner);
    auto* layout = new QVBoxLayout(this);
    layout->addWidget(messages_);
    layout->addWidget(makeProgressLine());
    layout->addWidget(tabs_, 1);
    setMeasuring(false);
    passFocus(this, reportView_);
    connect(tabs_, &QTabWidget::currentChanged, this, [this] { passFocus(this, tabs_->currentWidget()); });
    offerLatest();
}

QWidget* CensusPage::makeChangesTab() {
    QAction* open = makeAction(this, "openTwoReports", tr("Open two reports…"));
    connect(open, &QAction::triggered, this, &Page::openRequested);
    QAction* example =
        makeAction(this, "compareExample", tr("Compare the example with the published census"));
    connect(example, &QAction::triggered, this, [this] { compare({}, exampleCensusSource); });

    auto* view = new CensusDiffView(session_, comparison_);
    connect(view, &CensusDiffView::grantRequested, this, &Page::grantRequested);
    connect(view, &CensusDiffView::problem, this, &CensusPage::showProblem);
    auto* stack = new QStackedWidget;
    stack->addWidget(new EmptyState(tr("Nothing is compared yet"),
                                    tr("Measure this machine before and after an upgrade to see what its "
                                       "tools newly read, or open two reports."),
                                    {open, example}));
    stack->addWidget(view);
    connect(&comparison_, &CensusComparison::changed, this, [this, stack, view](bool sameSides) {
        if (sameSides)
            return;
        const bool appears = isVisible() && !view->isVisible();
        stack->setCurrentWidget(view);
        passFocus(stack, view);
        tabs_->setCurrentWidget(stack);
        if (appears)
            view->setFocus();
    });
    return stack;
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

void CensusPage::offerLatest() {
    const std::string latest = storedCensusFile(session_.machine(), StoredCensus::Latest);
    if (!report_.file().empty() || fileKind(latest) == FileKind::Absent)
        return;
    QAction* open = makeAction(this, "openLatest", tr("Show it"));
    connect(open, &QAction::triggered, this, [this] { showLatest(); });
    messages_->showMessage(
        Tone::Info, tr("This machine has been measured before, and its latest census was kept."), {open});
}

void CensusPage::askWhatToMeasure() {
    auto* dialog = new MeasureDialog(session_.machine(), lastRequest_, this);
    connect(dialog, &QDialog::accepted, this, [this, dialog] {
        lastRequest_ = dialog->request();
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
                if (measure_->isEnabled())
                    startMeasuring({.only = {name}});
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
    if (!notice.isEmpty())
        return messages_->showMessage(Tone::Warning, notice);
    if (report->pendingRecords > 0)
        return; // the report says so itself
    compareWithEarlier_->setText(earlierCensusSource(session_.machine()).empty()
                                     ? tr("Compare with the published census")
                                     : tr("Compare with the previous census"));
    messages_->showMessage(Tone::Good, tr("The census is finished, and kept in the history."),
                           {compareWithEarlier_});
}

void CensusPage::compare(const std::string& file, const std::string& otherFile) {
    compareSides({file}, {otherFile});
}

void CensusPage::showLatest(const std::string& tool) {
    const std::string latest = storedCensusFile(session_.machine(), StoredCensus::Latest);
    if (fileKind(latest) == FileKind::Absent)
        return;
    reportView_->wantTool(tool);
    report_.open(latest);
}

void CensusPage::compareSides(const ComparedSide& before, const ComparedSide& after) {
    messages_->clear();
    comparison_.compare(before, after, CensusComparison::Order::OlderFirst);
}

void CensusPage::showProblem(const QString& message) {
    messages_->showMessage(Tone::Bad, message);
}

} // namespace grantscope
