#include "gui/run/command_bar.h"

#include "engine/base/text.h"
#include "gui/toolchains/tool_form.h"
#include "gui/widgets/focus.h"
#include "gui/widgets/labels.h"
#include "gui/widgets/theme.h"
#include "model/common/text.h"

#include <QComboBox>
#include <QLineEdit>
#include <QVBoxLayout>

namespace grantscope {

CommandBar::CommandBar(Session& session)
    : session_(session), providers_(session), preview_(session), chooser_(new QComboBox),
      command_(new QLineEdit), description_((new Label({}, Tone::Muted))->elided()), form_(new ToolForm(2)),
      argv_((new Label)->elided()) {
    chooser_->setObjectName("toolChooser");
    chooser_->setAccessibleName(tr("A command line or a tool"));
    chooser_->setMinimumContentsLength(16);
    chooser_->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    chooser_->setMaxVisibleItems(24);
    command_->setObjectName("command");
    command_->setAccessibleName(tr("Command line"));
    command_->setPlaceholderText(tr("A command line, such as cargo test --offline"));
    command_->setFont(fixedFont());
    argv_->setObjectName("toolCommand");
    argv_->setFont(fixedFont());

    auto* row = new QHBoxLayout;
    row->addWidget(chooser_);
    row->addWidget(command_, 1);
    row->addWidget(description_, 1);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->addLayout(row);
    layout->addWidget(form_);
    layout->addWidget(argv_);

    connect(command_, &QLineEdit::textChanged, this, &CommandBar::changed);
    connect(command_, &QLineEdit::returnPressed, this, &CommandBar::submitted);
    connect(form_, &ToolForm::submitted, this, &CommandBar::submitted);
    connect(form_, &ToolForm::edited, this, [this] {
        preview_.setCall(chosenTool(), form_->arguments());
        emit changed();
    });
    connect(chooser_, &QComboBox::currentIndexChanged, this, [this] {
        followChoice();
        emit changed();
    });
    connect(&providers_, &ProviderTable::surveyed, this, &CommandBar::listTools);
    connect(&preview_, &ToolPreview::providerDiscovered, this, &CommandBar::showForm);
    connect(&preview_, &ToolPreview::planned, this, &CommandBar::showPlans);
    listTools();
}

std::optional<RunOrder> CommandBar::order() const {
    if (!chosenTool().empty())
        return preview_.order();
    return commandLine().isEmpty() ? std::nullopt : std::optional(shellOrder(commandLine()));
}

QString CommandBar::commandLine() const {
    return command_->text().trimmed();
}

void CommandBar::setCommandLine(const QString& text) {
    chooser_->setCurrentIndex(0);
    command_->setText(text);
}

std::string CommandBar::chosenTool() const {
    return chooser_->currentIndex() > 0 ? chooser_->currentText().toStdString() : "";
}

void CommandBar::listTools() {
    const std::string former = chosenTool();
    QSignalBlocker blocker(chooser_);
    chooser_->clear();
    chooser_->addItem(tr("Command line"));
    for (int number = 0; number < providers_.rowCount(); ++number) {
        const std::optional<Discovered>& discovered = providers_.row(number).discovered;
        const std::vector<const Tool*> tools =
            discovered ? discovered->offeredTools() : std::vector<const Tool*>();
        if (!tools.empty())
            chooser_->insertSeparator(chooser_->count());
        for (const Tool* tool : tools) {
            chooser_->addItem(displayText(tool->name), number);
            chooser_->setItemData(chooser_->count() - 1, plainToolTip(displayText(tool->description)),
                                  Qt::ToolTipRole);
        }
    }
    chooser_->setToolTip(chooser_->count() > 1
                             ? QString()
                             : tr("No provider offers a tool here. The Toolchains page says why."));
    chooser_->setCurrentIndex(former.empty() ? 0 : std::max(chooser_->findText(displayText(former)), 0));
    blocker.unblock();
    followChoice();
    if (chosenTool() != former)
        emit changed();
}

void CommandBar::followChoice() {
    const bool tool = !chosenTool().empty();
    command_->setVisible(!tool);
    for (QWidget* widget : std::initializer_list<QWidget*>{description_, form_, argv_})
        widget->setVisible(tool);
    passFocus(this, tool ? static_cast<QWidget*>(chooser_) : command_);
    ProviderPtr provider;
    if (const ProviderRow* row = tool ? &providers_.row(chooser_->currentData().toInt()) : nullptr;
        row && row->discovered)
        provider = row->discovered->provider;
    preview_.setProvider(provider);
    // The former tool must not run in this one's place meanwhile.
    if (const Tool* former = preview_.tool(); former == nullptr || former->name != chosenTool()) {
        preview_.setCall({}, {});
        toolReady_ = false;
    }
}

void CommandBar::showForm() {
    const Discovered& discovered = *preview_.discovered();
    const Tool& tool = *findNamed(discovered.provider->tools, chosenTool());
    description_->setText(displayText(tool.description));
    form_->setTool(discovered, tool, session_.policy()->inputs().workspace);
    preview_.setCall(tool.name, form_->arguments());
}

void CommandBar::showPlans() {
    const ToolPreview::Plans& plans = preview_.plans();
    const bool ready = plans.obstacle.isEmpty() && plans.tool;
    std::vector<std::string> commands;
    QString effects;
    if (plans.tool) {
        for (const std::vector<std::string>& argv : plans.tool->commands)
            commands.push_back(shellJoin(argv));
        if (!plans.tool->writes.empty())
            effects = tr("  # changes %1").arg(displayText(shellJoin(plans.tool->writes)));
        else if (!plans.tool->workspaceWrites)
            effects = tr("  # read-only workspace");
    }
    argv_->setText(ready ? displayText(joinText(commands, " && ")) + effects
                         : QString(plans.obstacle).replace('\n', "; "));
    argv_->setTone(ready ? Tone::Plain : Tone::Warning);
    if (std::exchange(toolReady_, ready) != ready)
        emit changed();
}

} // namespace grantscope
