#include "gui/window/main_window.h"

#include "engine/base/error.h"
#include "engine/dialects/sandboxes.h"
#include "engine/policy/files/team_policy.h"
#include "gui/census/census_page.h"
#include "gui/overview/overview_page.h"
#include "gui/policy/policy_page.h"
#include "gui/policy/saving.h"
#include "gui/policy/wall_dialog.h"
#include "gui/review/report_saving.h"
#include "gui/review/rule_dialog.h"
#include "gui/run/run_page.h"
#include "gui/snapshots/snapshots_dialog.h"
#include "gui/toolchains/toolchains_page.h"
#include "gui/widgets/message_bar.h"
#include "gui/window/doctor_dialog.h"
#include "gui/window/floating_bars.h"
#include "gui/window/side_bar.h"
#include "model/common/text.h"
#include "model/review/sandbox_files.h"

#include <QAction>
#include <QApplication>
#include <QCloseEvent>
#include <QDialog>
#include <QMimeData>
#include <QStackedWidget>
#include <QVBoxLayout>

namespace grantscope {
namespace {

// `--policy` may name another sandbox's settings, which are then inspected beside our own policy.
SandboxOptions sandboxNamedIn(const Machine& machine, const PolicyOptions& options) {
    if (!options.policyFile)
        return {};
    const std::string file = machine.locate(policyFileNamed(machine, *options.policyFile));
    const Dialect* dialect = dialectOfFile(file, readRegularFile(file, policySizeLimit).value_or(""));
    return dialect != nullptr ? SandboxOptions{.name = std::string(dialect->name), .file = file}
                              : SandboxOptions();
}

PolicyOptions ownOptionsIn(const Machine& machine, PolicyOptions options) {
    if (!sandboxNamedIn(machine, options).name.empty())
        options.policyFile.reset();
    return options;
}

} // namespace

MainWindow::MainWindow(const Machine& machine, const PolicyOptions& options)
    : settings_(machine), expendable_(options),
      session_(machine, settings_.resumed(ownOptionsIn(machine, options))), report_(machine) {
    applyAppearance(settings_.appearance());
    problems_ = new MessageBar;
    problems_->setObjectName("problems");
    notices_ = new MessageBar;
    notices_->setObjectName("reportMessage");
    exampleBar_ = new MessageBar;
    exampleBar_->setClosable(false);
    stack_ = new QStackedWidget;
    connect(&session_, &Session::problem, this, &MainWindow::showProblem);
    connect(&session_, &Session::recovered, problems_, &MessageBar::clear);
    connect(&session_, &Session::policyChanged, this, [this] {
        if (!example_)
            settings_.rememberWork(*session_.policy(), session_.options());
    });
    connect(&report_, &OpenReport::problem, this, &MainWindow::showProblem);

    auto* sideBar = new SideBar;
    auto* column = new QVBoxLayout;
    for (MessageBar* bar : {exampleBar_}) {
        bar->setContentsMargins(9, 9, 9, 0); // in line with a page's margins
        column->addWidget(bar);
    }
    column->addWidget(stack_, 1);
    auto* questionPlace = new QVBoxLayout;
    questionPlace->setObjectName("questionPlace");
    column->addLayout(questionPlace);
    setCentralWidget(new QWidget);
    auto* row = new QHBoxLayout(centralWidget());
    row->setContentsMargins({});
    row->setSpacing(0);
    row->addWidget(sideBar);
    row->addLayout(column, 1);
    floatBarsOver(stack_, {notices_, problems_});

    makeFileMenu();
    makeEditMenu();
    makeViewMenu(*sideBar);
    makePolicyMenu();
    makeToolsMenu();
    makeHelpMenu();
    makeCornerControls();
    setWindowIcon(themedIcon("grantscope"));
    setAcceptDrops(true);
    settings_.restoreGeometry(*this);
    session_.inspect(sandboxNamedIn(machine, options));
    // A policy that was named on the command line is what the operator came to see.
    showPage(options.policyFile ? PageId::Policy : PageId::Overview);
}

MainWindow::~MainWindow() {
    // Pages and dialogs refer to the session, which goes before a widget's children would.
    qDeleteAll(findChildren<QDialog*>(Qt::FindDirectChildrenOnly));
    delete takeCentralWidget();
}

PolicyPage& MainWindow::showPolicyPage(const SandboxOptions& sandbox) {
    session_.inspect(sandbox);
    return *static_cast<PolicyPage*>(showPage(PageId::Policy));
}

Page* MainWindow::makeOverviewPage() {
    auto* page = new OverviewPage(session_);
    connect(page, &OverviewPage::exampleRequested, this, &MainWindow::enterExample);
    connect(page, &OverviewPage::censusRequested, this,
            [this] { static_cast<CensusPage*>(showPage(PageId::Census))->showLatest(); });
    connect(page, &OverviewPage::pathRequested, this,
            [this](const std::string& path) { showPolicyPage().showPath(path); });
    connect(page, &OverviewPage::inspectionRequested, this,
            [this](const SandboxOptions& sandbox, const std::string& path) {
                showPolicyPage(sandbox).showPath(path);
            });
    connect(page, &OverviewPage::reportRequested, this,
            [this](const SandboxOptions& sandbox) { askToSaveReport(session_, {}, *notices_, sandbox); });
    connect(page, &OverviewPage::questionRequested, this,
            [this](const std::string& path) { showPolicyPage().ask(path); });
    return page;
}

Page* MainWindow::makePolicyPage() {
    auto* page = new PolicyPage(session_, report_);
    connect(page, &PolicyPage::reportRequested, this, [this](const std::string& preset) {
        if (session_.policy())
            askToSaveReport(session_, preset, *notices_);
    });
    connect(page, &PolicyPage::wallChangeRequested, this,
            [this] { openWallDialog(session_, this, session_.wall()); });
    return page;
}

Page* MainWindow::makePage(PageId id) {
    if (id == PageId::Overview)
        return makeOverviewPage();
    if (id == PageId::Policy)
        return makePolicyPage();
    if (id == PageId::Toolchains)
        return new ToolchainsPage(session_, report_);
    if (id == PageId::Census)
        return new CensusPage(session_, report_);
    auto* page = new RunPage(session_);
    page->askElsewhereIn(*stack_->parentWidget()->findChild<QBoxLayout*>("questionPlace"));
    connect(page, &RunPage::askingChanged, this, [this](bool asking) {
        SideBar::setBadge(*pageActions_.at(static_cast<std::size_t>(PageId::Run)), asking);
        if (asking)
            QApplication::alert(this);
    });
    connect(page, &RunPage::exampleRequested, this, &MainWindow::enterExample);
    connect(page, &RunPage::diagnosisRequested, this, &MainWindow::diagnoseMachine);
    connect(page, &RunPage::censusRequested, this, [this](const RunOrder& order) {
        static_cast<CensusPage*>(showPage(PageId::Census))->addCommand(order);
    });
    return page;
}

Page* MainWindow::showPage(PageId id) {
    Page*& page = pages_.at(static_cast<std::size_t>(id));
    if (page == nullptr) {
        page = makePage(id);
        settings_.restoreSplitters(*page);
        stack_->addWidget(page);
        connect(page, &Page::openRequested, this, &MainWindow::askForFiles);
        connect(page, &Page::workspaceRequested, this, &MainWindow::askForWorkspace);
        connect(page, &Page::grantRequested, this, [this](const std::string& path, Access access) {
            openRuleDialog(session_, this, {access == Access::Read ? RootList::Read : RootList::Write, path},
                           report_.report());
        });
        connect(page, &Page::runRequested, this,
                [this](const RunOrder& order) { static_cast<RunPage*>(showPage(PageId::Run))->run(order); });
        connect(page, &Page::editRequested, this, [this](const std::string& file, int line) {
            static_cast<ToolchainsPage*>(showPage(PageId::Toolchains))->openDocument(file, line);
        });
    }
    stack_->setCurrentWidget(page);
    pageActions_.at(static_cast<std::size_t>(id))->setChecked(true);
    page->setFocus();
    return page;
}

Page& MainWindow::currentPage() const {
    return *static_cast<Page*>(stack_->currentWidget());
}

void MainWindow::showProblem(const QString& message) {
    problems_->showMessage(Tone::Bad, message);
}

void MainWindow::openFiles(const std::vector<std::string>& files) {
    if (files.empty())
        return;
    openJob_.start([files](const std::stop_token& /*stop*/) { return sortFiles(files); },
                   [this, files](const SortedFiles& sorted) {
                       for (const std::string& file : files)
                           settings_.addRecentFile(QString::fromStdString(file));
                       openSorted(sorted);
                   },
                   [this](const QString& message) { showProblem(message); });
}

void MainWindow::openOnRequest(const std::vector<std::string>& files) {
    problems_->clear();
    openFiles(files);
}

void MainWindow::openSorted(const SortedFiles& files) {
    if (files.reports.size() > 2 || files.policies.size() + files.sandboxes.size() > 1 ||
        files.directories.size() > 1)
        return showProblem(tr("Open at most two reports, one policy and one workspace at a time."));
    for (const std::string& directory : files.directories)
        session_.setWorkspace(directory);
    for (const std::string& policy : files.policies)
        session_.setPolicyFile(policy);
    for (const std::string& preset : files.presets)
        session_.setPresetEnabled(preset, true);
    if (files.reports.size() == 1)
        report_.open(files.reports.front());

    const bool onCensus = stack_->currentWidget() == pages_.at(static_cast<std::size_t>(PageId::Census));
    if (!files.policies.empty() || !files.presets.empty())
        showPolicyPage();
    else if (files.reports.size() == 1 && !onCensus)
        showPage(PageId::Policy);
    for (const auto& [dialect, file] : files.sandboxes)
        showPolicyPage(optionsForSettingsFile(session_.machine(), *dialect, file));
    for (const std::string& specification : files.specifications)
        static_cast<ToolchainsPage*>(showPage(PageId::Toolchains))->openDocument(specification);
    if (files.reports.size() == 2)
        static_cast<CensusPage*>(showPage(PageId::Census))->compare(files.reports[0], files.reports[1]);
    for (const std::string& directory : files.snapshotFolders)
        (new SnapshotsDialog(session_, directory, {}, this))->show();
    if (!files.snapshots.empty())
        openSnapshotFiles(session_, files.snapshots, this);
}

void MainWindow::enterExample() {
    try {
        if (!example_) {
            example_ = std::make_unique<ExampleHome>(session_.realMachine(), session_.wall());
            optionsBeforeExample_ = session_.options();
        }
    } catch (const std::exception& error) {
        return showProblem(displayLines(error.what()));
    }
    session_.switchTo(example_->machine(), example_->options());
    report_.switchTo(session_.machine());
    exampleBar_->showMessage(
        Tone::Info, tr("Example: every page now shows a made-up home with dummy credentials, not yours."),
        {findChild<QAction*>("leaveExample")});
    static_cast<RunPage*>(showPage(PageId::Run))->runCommandLine(ExampleHome::command());
}

void MainWindow::leaveExample() {
    if (!example_)
        return;
    // The page holds the example's run, which must end before its home goes.
    delete std::exchange(pages_.at(static_cast<std::size_t>(PageId::Run)), nullptr);
    SideBar::setBadge(*pageActions_.at(static_cast<std::size_t>(PageId::Run)), false);
    // A wall that was chosen meanwhile is about this machine, so it stays.
    if (session_.options().wall != example_->options().wall)
        optionsBeforeExample_.wall = session_.options().wall;
    session_.switchTo(session_.realMachine(), optionsBeforeExample_);
    report_.switchTo(session_.machine());
    example_.reset();
    exampleBar_->clear();
    showPage(PageId::Overview);
}

void MainWindow::diagnoseMachine() {
    (new DoctorDialog(session_, this))->open();
}

bool MainWindow::hasOwnChanges(const PolicyOptions& options) const {
    const auto changes = [](const PolicyOptions& of) {
        return std::tie(of.entries, of.presets, of.toolchainSpecs);
    };
    const PolicyOptions none;
    return changes(options) != changes(none) && changes(options) != changes(expendable_);
}

void MainWindow::closeEvent(QCloseEvent* event) {
    for (std::size_t id = 0; id < pages_.size(); ++id) {
        if (pages_[id] != nullptr && !pages_[id]->mayClose([this] { close(); })) {
            showPage(static_cast<PageId>(id));
            return event->ignore();
        }
    }
    if (example_ && hasOwnChanges(optionsBeforeExample_)) {
        leaveExample();
        connect(&session_, &Session::policyChanged, this, &QWidget::close,
                static_cast<Qt::ConnectionType>(Qt::QueuedConnection | Qt::SingleShotConnection));
        return event->ignore();
    }
    if (!example_ && hasOwnChanges(session_.options()) && !session_.unsaved().empty()) {
        askAboutUnsavedChanges(session_, this, [this](bool discarded) {
            if (discarded)
                expendable_ = session_.options();
            close();
        });
        return event->ignore();
    }
    settings_.saveSizes(*this);
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
    const QList<QUrl> urls = event->mimeData()->urls();
    if (!urls.isEmpty() && std::ranges::all_of(urls, &QUrl::isLocalFile))
        event->acceptProposedAction();
}

void MainWindow::dropEvent(QDropEvent* event) {
    std::vector<std::string> files;
    for (const QUrl& url : event->mimeData()->urls())
        files.push_back(url.toLocalFile().toStdString());
    openOnRequest(files);
}

} // namespace grantscope
