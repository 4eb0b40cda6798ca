#include "gui/policy/policy_page.h"

#include "gui/policy/layers_panel.h"
#include "gui/policy/tools_tab.h"
#include "gui/widgets/decision_pane.h"
#include "gui/widgets/item_views.h"
#include "gui/widgets/theme.h"
#include "model/common/text.h"

#include <QAction>
#include <QCheckBox>
#include <QLineEdit>
#include <QSplitter>
#include <QTabWidget>
#include <QVBoxLayout>

namespace grantscope {

PolicyPage::PolicyPage(Session& session, OpenReport& report)
    : session_(session), tabs_(new QTabWidget),
      details_(new DecisionPane(
          session, tr("Select a row, or ask about any path above, to see why it is admitted or refused."))) {
    connect(details_, &DecisionPane::grantRequested, this, &Page::grantRequested);
    auto* layers = new LayersPanel(session);
    connect(layers, &LayersPanel::addRequested, this, [this] { emit grantRequested({}, Access::Read); });
    connect(layers, &LayersPanel::editRequested, this, &Page::editRequested);

    auto* tools = new ToolsTab(session, report, *details_);
    connect(tools, &ToolsTab::openRequested, this, &Page::openRequested);
    tabs_->setDocumentMode(true);
    tabs_->addTab(tools, tr("Tools"));
    tabs_->addTab(makeRulesTab(), tr("Rules"));

    auto* main = new QWidget;
    auto* column = new QVBoxLayout(main);
    column->setContentsMargins({});
    column->addWidget(makeAskBar());
    column->addWidget(makeSplitter(Qt::Vertical, "policyDetails", {tabs_, details_}, {78, 22}), 1);
    (new QVBoxLayout(this))
        ->addWidget(makeSplitter(Qt::Horizontal, "policyLayers", {layers, main}, {21, 79}));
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
    connect(makeAction(this, "ask", tr("Ask about a path"), QKeySequence(Qt::CTRL | Qt::Key_L)),
            &QAction::triggered, this, [this] {
                question_->setFocus();
                question_->selectAll();
            });
    setFocusProxy(question_);

    auto* bar = new QWidget;
    auto* row = new QHBoxLayout(bar);
    row->setContentsMargins({});
    row->addWidget(question_, 1);
    row->addWidget(aboutWriting_);
    return bar;
}

void PolicyPage::answer() {
    const std::string typed = question_->text().trimmed().toStdString();
    if (typed.empty() || !session_.policy())
        details_->showText();
    else if (const std::optional<std::string> problem = pathSpellingProblem(typed))
        details_->showText(displayText(*problem));
    else
        details_->showPath(session_.host().expand(typed, session_.policy()->startDirectory()),
                           aboutWriting_->isChecked() ? Access::Write : Access::Read);
}

QWidget* PolicyPage::makeRulesTab() {
    auto* model = new RulesModel(this);
    auto* rules = new FilteredView(makeTable(tr("Rules")));
    rules->setObjectName("rules");
    rules->setContentsMargins(0, 8, 0, 0);
    rules->setModel(model);
    sizeColumns(rules->view(),
                {"*deny write", "", "package_manager_config", "matches nothing", "cargo, clippy", ""});
    const auto show = [this, model] {
        if (session_.policy())
            model->show(session_.policy());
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
