#include "gui/toolchains/tool_panel.h"

#include "gui/toolchains/measured_paths.h"
#include "gui/toolchains/outlines.h"
#include "gui/toolchains/tool_form.h"
#include "gui/widgets/actions.h"
#include "gui/widgets/message_bar.h"
#include "gui/widgets/splitter.h"
#include "gui/widgets/theme.h"
#include "model/common/text.h"

#include <QCheckBox>
#include <QComboBox>
#include <QPushButton>
#include <QVBoxLayout>

namespace grantscope {

ToolPanel::ToolPanel(Session& session, OpenReport& report, ToolPreview& preview)
    : session_(session), preview_(preview), tools_(new QComboBox),
      description_((new Label({}, Tone::Muted))->wrapped()), form_(new ToolForm(1)),
      obstacle_(new MessageBar), plan_(new OutlineView("toolPlan", tr("What would run"))),
      usual_(new QCheckBox(tr("Show what every run has"))),
      measured_(new MeasuredPaths(session, report, preview)),
      run_(makeAction(this, "runTool", tr("Run"), QKeySequence(Qt::CTRL | Qt::Key_R))) {
    tools_->setObjectName("previewedTool");
    tools_->setAccessibleName(tr("Tool"));
    tools_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    obstacle_->setObjectName("toolObstacle");
    obstacle_->setClosable(false);
    plan_->setPlaceholderText(tr("Select a provider, or put the cursor in a tool, to see what would run."));
    run_->setIcon(themedIcon("play"));

    auto* row = new QHBoxLayout;
    row->addWidget(tools_, 1);
    row->addWidget(makeButton(run_, true));
    usual_->setObjectName("showUsual");
    auto* call = new QWidget;
    auto* column = new QVBoxLayout(call);
    column->setContentsMargins({});
    column->addLayout(row);
    column->addWidget(description_);
    column->addWidget(form_);
    column->addWidget(obstacle_);
    column->addWidget(plan_, 1);
    column->addWidget(usual_);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->addWidget(makeSplitter(Qt::Vertical, "toolchainTool", {call, measured_}, {56, 44}));

    connect(usual_, &QCheckBox::toggled, this, &ToolPanel::showPlans);
    connect(measured_, &MeasuredPaths::grantRequested, this, &ToolPanel::grantRequested);
    connect(&preview, &ToolPreview::providerDiscovered, this, &ToolPanel::showProvider);
    connect(&preview, &ToolPreview::planned, this, &ToolPanel::showPlans);
    connect(tools_, &QComboBox::textActivated, this,
            [this](const QString& name) { chooseTool(name.toStdString()); });
    connect(form_, &ToolForm::edited, this,
            [this] { preview_.setCall(tools_->currentText().toStdString(), form_->arguments()); });
    connect(form_, &ToolForm::submitted, run_, &QAction::trigger);
    connect(run_, &QAction::triggered, this, [this] {
        if (const std::optional<RunOrder> order = preview_.order())
            emit runRequested(*order);
    });
    showProvider();
}

void ToolPanel::chooseTool(const std::string& name) {
    wanted_ = name;
    if (preview_.discovered() && preview_.discovered()->provider == preview_.provider())
        showTool();
}

void ToolPanel::setHeld(bool held, const QString& why) {
    held_ = held;
    whyHeld_ = why;
    showObstacle();
}

void ToolPanel::showProvider() {
    const bool any = preview_.discovered() != nullptr;
    tools_->clear();
    tools_->setEnabled(any);
    form_->setVisible(any);
    description_->setVisible(any);
    if (!any) {
        plan_->setParts({});
        return showObstacle();
    }
    for (const Tool& tool : preview_.discovered()->provider->tools)
        tools_->addItem(displayText(tool.name));
    showTool();
}

void ToolPanel::showTool() {
    const Discovered& discovered = *preview_.discovered();
    tools_->setCurrentIndex(std::max(tools_->findText(displayText(wanted_)), 0));
    const Tool& tool = discovered.provider->tools.at(static_cast<std::size_t>(tools_->currentIndex()));
    description_->setText(displayText(tool.description));
    form_->setTool(discovered, tool, session_.policy()->inputs().workspace);
    preview_.setCall(tool.name, form_->arguments());
}

void ToolPanel::showPlans() {
    if (const Tool* tool = preview_.tool())
        plan_->setParts(outlinePlans(session_.machine(), *tool, preview_.plans(), usual_->isChecked()));
    showObstacle();
}

void ToolPanel::showObstacle() {
    const QString& why = whyHeld_.isEmpty() ? preview_.plans().obstacle : whyHeld_;
    if (why.isEmpty())
        obstacle_->clear();
    else if (why != obstacle_->text())
        obstacle_->showMessage(Tone::Warning, why);
    run_->setEnabled(!held_ && preview_.order());
    measured_->follow(run_->isEnabled());
}

} // namespace grantscope
