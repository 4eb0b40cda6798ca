#include "gui/policy/policy_page.h"

#include "engine/base/paths.h"
#include "engine/review/review.h"
#include "gui/policy/layers_panel.h"
#include "gui/policy/sandbox_panel.h"
#include "gui/policy/tools_tab.h"
#include "gui/policy/wall_dialog.h"
#include "gui/review/compare_dialog.h"
#include "gui/review/export_dialog.h"
#include "gui/review/exposure_tab.h"
#include "gui/review/report_tab.h"
#include "gui/review/review_tabs.h"
#include "gui/review/variables_tab.h"
#include "gui/widgets/actions.h"
#include "gui/widgets/decision_pane.h"
#include "gui/widgets/file_dialogs.h"
#include "gui/widgets/focus.h"
#include "gui/widgets/item_views.h"
#include "gui/widgets/message_bar.h"
#include "gui/widgets/splitter.h"
#include "gui/widgets/theme.h"
#include "model/common/text.h"

#include <QCheckBox>
#include <QComboBox>
#include <QLineEdit>
#include <QPushButton>
#include <QTabWidget>
#include <QTimer>
#include <QVBoxLayout>

namespace grantscope {

PolicyPage::PolicyPage(Session& session, OpenReport& report)
    : session_(session), report_(report), platformNote_(new MessageBar), sandboxNote_(new MessageBar),
      layers_(new LayersPanel(session)), tabs_(new QTabWidget),
      details_(new DecisionPane(
          session, tr("Select a row, or ask about any path above, to see why it is admitted or refused."))) {
    details_->followView();
    auto* sandboxes = new SandboxPanel(session, layers_);
    connect(sandboxes, &SandboxPanel::editRequested, this, &Page::editRequested);
    connect(details_, &DecisionPane::grantRequested, this, &Page::grantRequested);
    connect(layers_, &LayersPanel::presetSelected, this, &PolicyPage::reviewPreset);
    connect(layers_, &LayersPanel::addRequested, this, [this] { emit grantRequested({}, Access::Read); });
    connect(layers_, &LayersPanel::entrySelected, this, [this](const EntryRow& row) {
        if (!row.entry.namesPath())
            return details_->showText(
                tr("%1, kept in %2. %3")
                    .arg(displayText(row.entry.path), row.sourceText, displayText(row.entry.note)));
        DecisionPane::Facts facts{{tr("Kept in"), row.sourceText}};
        if (!row.entry.note.empty())
            facts.append({tr("Note"), displayText(row.entry.note)});
        details_->showPath(session_.machine().expand(row.entry.path, session_.policy()->inputs().workspace),
                           row.entry.list == RootList::Write ? Access::Write : Access::Read, facts);
    });

    auto* tools = new ToolsTab(session, report, *details_);
    connect(tools, &ToolsTab::openRequested, this, &Page::openRequested);
    connect(tools, &ToolsTab::filled, this, &PolicyPage::countFindings); // no sooner, so that rows come first
    tabs_->setDocumentMode(true);
    tabs_->addTab(tools, tr("Tools"));
    addLazyTab(tr("Review"), [this] { return makeReportTab(); });
    addLazyTab(tr("Rules"), [this] { return makeRulesTab(); });
    addReviewTabs();
    const QStringList tips{tr("The paths that each tool tries, with their verdicts"),
                           tr("What the policy or one preset opens on this machine, and its report"),
                           tr("Every rule in force"),
                           tr("The verdict on each file in your home"),
                           tr("Rules that do nothing, or more than was meant"),
                           tr("Which of your environment variables a run gets"),
                           tr("Where Grantscope keeps its own files")};
    for (int tab = 0; tab < tips.size(); ++tab)
        tabs_->setTabToolTip(tab, tips[tab]);
    tabs_->setCornerWidget(makePolicyControls());

    auto* main = new QWidget;
    auto* column = new QVBoxLayout(main);
    column->setContentsMargins({});
    column->addWidget(sandboxNote_);
    column->addWidget(platformNote_);
    column->addWidget(makeAskBar());
    column->addWidget(makeSplitter(Qt::Vertical, "policyDetails", {tabs_, details_}, {78, 22}), 1);
    (new QVBoxLayout(this))
        ->addWidget(makeSplitter(Qt::Horizontal, "policyLayers", {sandboxes, main}, {19, 81}));

    sandboxNote_->setObjectName("sandboxNote");
    sandboxNote_->setClosable(false);
    connect(&session, &Session::policyChanged, this, &PolicyPage::showSandbox);
    showSandbox();

    // The rows are moments away, and painting the page without them would only flicker.
    setUpdatesEnabled(false);
    const auto reveal = [this] { setUpdatesEnabled(true); };
    connect(tools, &ToolsTab::filled, this, reveal, Qt::SingleShotConnection);
    QTimer::singleShot(200, this, reveal);
}

// The tab is made when it is first shown, which keeps start-up short.
void PolicyPage::addLazyTab(const QString& title, std::function<QWidget*()> make) {
    auto* holder = new QWidget;
    (new QVBoxLayout(holder))->setContentsMargins({});
    tabs_->addTab(holder, title);
    connect(tabs_, &QTabWidget::currentChanged, holder, [this, holder, make = std::move(make)] {
        if (tabs_->currentWidget() == holder && holder->layout()->count() == 0)
            holder->layout()->addWidget(make());
    });
}

QWidget* PolicyPage::showTab(Tab tab) {
    tabs_->setCurrentIndex(tab);
    return tabs_->currentWidget()->layout()->itemAt(0)->widget();
}

void PolicyPage::reviewPreset(const std::string& key) {
    static_cast<ReportTab*>(showTab(Review))->choosePreset(key);
}

void PolicyPage::showLint() {
    showTab(Lint);
}

void PolicyPage::showPath(const std::string& path) {
    const Machine& machine = session_.machine();
    const std::string named = machine.locate(machine.abbreviate(path)); // under $HOME, even if that is a link
    if (isWithin(named, machine.home()) && session_.policy())
        static_cast<ExposureTab*>(showTab(Exposure))->goTo(named);
    else
        ask(path);
}

void PolicyPage::ask(const std::string& path) {
    aboutWriting_->setChecked(false);
    question_->setText(displayPath(session_.machine(), path));
    details_->showPath(path, Access::Read);
}

QWidget* PolicyPage::makeReportTab() {
    auto* tab = new ReportTab(session_, *details_);
    const auto mark = [this, tab] {
        layers_->markPreset(tabs_->currentIndex() == Review ? tab->preset() : "");
    };
    connect(tab, &ReportTab::presetChosen, this, mark);
    connect(tabs_, &QTabWidget::currentChanged, tab, mark);
    return tab;
}

void PolicyPage::addReviewTabs() {
    addLazyTab(tr("Exposure"), [this] {
        auto* tab = new ExposureTab(session_, *details_);
        connect(tab, &ExposureTab::grantRequested, this, &Page::grantRequested);
        return tab;
    });
    addLazyTab(tr("Lint"), [this] {
        auto* tab = new LintTab(session_, *details_);
        connect(tab, &LintTab::editRequested, this, &Page::editRequested);
        return tab;
    });
    addLazyTab(tr("Variables"), [this] { return new VariablesTab(session_, *details_); });
    addLazyTab(tr("Homes"), [this] {
        auto* tab = new HomesTab(session_, *details_);
        connect(tab, &HomesTab::editRequested, this, &Page::editRequested);
        return tab;
    });
}

void PolicyPage::countFindings() {
    if (session_.policy())
        lintJob_.start(
            [inspected = session_.inspected()](const std::stop_token& stop) {
                return countToMend(review(inspected, untilStopped(stop)).findings);
            },
            [this](std::size_t count) {
                tabs_->setTabText(Lint, count == 0 ? tr("Lint") : tr("Lint (%1)").arg(displayCount(count)));
            },
            [this](const QString& failure) {
                tabs_->setTabText(Lint, tr("Lint (?)"));
                emit session_.problem(failure);
            });
}

QWidget* PolicyPage::makePlatformChoice() {
    platform_ = new QComboBox;
    platform_->setObjectName("platform");
    platform_->setAccessibleName(tr("Platform"));
    platform_->setToolTip(tr("The platform whose verdicts are shown"));
    platform_->addItem("Linux", static_cast<int>(Platform::Linux));
    platform_->addItem("macOS", static_cast<int>(Platform::MacOs));
    platform_->addItem("Windows", static_cast<int>(Platform::Windows));
    platformNote_->setObjectName("platformNote");
    platformNote_->setClosable(false);
    connect(platform_, &QComboBox::currentIndexChanged, this, [this](int chosen) {
        session_.setPlatform(static_cast<Platform>(platform_->itemData(chosen).toInt()));
    });
    makeAction(this, "changeWall", tr("Change…"), {},
               [this] { openWallDialog(session_, this, session_.wall()); });
    connect(&session_, &Session::policyChanged, this, &PolicyPage::showPlatform);
    connect(&session_, &Session::problem, this, &PolicyPage::showPlatform);
    showPlatform();
    return platform_;
}

QWidget* PolicyPage::makePolicyButton(const char* name, const QString& text, const QString& tip,
                                      const QKeySequence& key, const std::function<void()>& act) {
    QAction* action = makeAction(this, name, text, key, [this, act] {
        if (session_.policy())
            act();
    });
    action->setToolTip(tip);
    return makeButton(action);
}

QWidget* PolicyPage::makePolicyControls() {
    auto* controls = new QWidget;
    auto* row = new QHBoxLayout(controls);
    row->setContentsMargins(0, 0, 0, 5);
    row->setSpacing(4);
    row->addWidget(makePolicyButton(
        "comparePolicies", tr("Compare…"), tr("See what gains or loses access against another policy"),
        QKeySequence(Qt::CTRL | Qt::Key_D),
        [this] { (new CompareDialog(session_, report_.report(), this))->open(); }));
    row->addWidget(makePolicyButton("exportPolicy", tr("Export…"), tr("Write the policy for another sandbox"),
                                    QKeySequence(Qt::CTRL | Qt::Key_E),
                                    [this] { (new ExportDialog(session_, this))->open(); }));
    return controls;
}

void PolicyPage::showPlatform() {
    const Platform platform = session_.options().platform;
    platform_->setCurrentIndex(platform_->findData(static_cast<int>(platform)));
    if (platform == Platform::Linux && session_.editable() && abilitiesOf(session_.wall()).isWeaker())
        platformNote_->showMessage(Tone::Warning,
                                   tr("These are the verdicts under %1, which is weaker.")
                                       .arg(QString::fromStdString(abilitiesOf(session_.wall()).title)),
                                   {findChild<QAction*>("changeWall")});
    else if (platform == Platform::Linux || !session_.editable())
        platformNote_->clear();
    else if (platform == Platform::MacOs)
        platformNote_->showMessage(
            Tone::Info,
            tr("These are the verdicts for macOS, where the last matching rule wins. Runs are Linux only."));
    else
        platformNote_->showMessage(Tone::Warning, tr("Windows confines no child process, so these verdicts "
                                                     "are no boundary there. Runs are Linux only."));
}

void PolicyPage::showSandbox() {
    const bool ours = session_.editable();
    platform_->setEnabled(ours);
    for (const Tab tab : {Variables, Homes})
        tabs_->setTabVisible(tab, ours);
    for (const char* name : {"restrict", "exportPolicy"})
        findChild<QAction*>(name, Qt::FindDirectChildrenOnly)->setEnabled(ours);
    if (ours)
        return sandboxNote_->clear();
    const InspectedPtr other = session_.inspected();
    QStringList lines{
        tr("These are the verdicts of %1, %2. Runs here still use Grantscope's policy.")
            .arg(displayText(other->title()), displayText(other->otherSettings()->dialect().basis()))};
    for (const std::string& warning : other->warnings())
        lines << displaySentence(warning);
    sandboxNote_->showMessage(lines.size() > 1 ? Tone::Warning : Tone::Info, lines.join('\n'));
}

void PolicyPage::chooseRestrictFile() {
    chooseFile(this, tr("Choose a restrict file"), tr("Policies (*.json)"),
               [this](const std::string& file) { session_.setRestricted(file, true); });
}

QWidget* PolicyPage::makeAskBar() {
    question_ = new QLineEdit;
    question_->setObjectName("askPath");
    question_->setAccessibleName(tr("Ask about any path"));
    question_->setPlaceholderText(tr("Ask about any path, such as ~/.config/gh/hosts.yml (Ctrl+L)"));
    question_->setClearButtonEnabled(true);
    question_->addAction(themedIcon("search", Tone::Muted), QLineEdit::LeadingPosition);
    aboutWriting_ = new QCheckBox(tr("For writing"));
    connect(question_, &QLineEdit::textChanged, this, &PolicyPage::answer);
    connect(question_, &QLineEdit::returnPressed, this, &PolicyPage::answer);
    connect(aboutWriting_, &QCheckBox::toggled, this, &PolicyPage::answer);
    makeAction(this, "ask", tr("Ask about a path"), QKeySequence(Qt::CTRL | Qt::Key_L), [this] {
        question_->setFocus();
        question_->selectAll();
    });
    passFocus(this, question_);

    auto* bar = new QWidget;
    auto* row = new QHBoxLayout(bar);
    row->setContentsMargins({});
    row->addWidget(question_, 1);
    row->addWidget(aboutWriting_);
    row->addSpacing(8);
    row->addWidget(makePlatformChoice());
    row->addWidget(makePolicyButton("restrict", tr("Restrict…"),
                                    tr("Narrow the policy to what a file admits too"), {},
                                    [this] { chooseRestrictFile(); }));
    return bar;
}

void PolicyPage::answer() {
    const std::string typed = question_->text().trimmed().toStdString();
    if (typed.empty() || !session_.policy())
        details_->showText();
    else if (const std::optional<std::string> problem = pathSpellingProblem(typed))
        details_->showText(displayText(*problem));
    else
        details_->showPath(session_.machine().expand(typed, session_.inspected()->startDirectory()),
                           aboutWriting_->isChecked() ? Access::Write : Access::Read);
}

QWidget* PolicyPage::makeRulesTab() {
    auto* model = new RulesModel(this);
    auto* rules = new FilteredView(makeTable(tr("Rules")));
    rules->setObjectName("rules");
    rules->setContentsMargins(0, 8, 0, 0);
    rules->setModel(model);
    sizeColumns(rules->view(), {"*write to a layer", "", "package_manager_config", "not found here",
                                "cargo, clippy", "Toolchains installed outside the package manager"});
    const auto show = [this, model] {
        if (session_.policy())
            model->show(session_.view());
    };
    show();
    connect(&session_, &Session::policyChanged, this, show);
    connect(rules, &FilteredView::currentChanged, this, [this, rules, model] {
        if (!rules->isVisible() || !rules->current().isValid())
            return;
        const Rule& rule = *model->row(rules->current().row());
        const bool writes = rule.kind == RuleKind::Write || rule.kind == RuleKind::DenyWrite;
        details_->showPath(rule.path, writes ? Access::Write : Access::Read);
    });
    return rules;
}

} // namespace grantscope
