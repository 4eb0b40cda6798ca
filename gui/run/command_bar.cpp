#include "gui/run/command_bar.h"

#include "gui/widgets/theme.h"

#include <QHBoxLayout>
#include <QLineEdit>

namespace grantscope {

CommandBar::CommandBar(Session& /*session*/) : command_(new QLineEdit) {
    command_->setObjectName("command");
    command_->setAccessibleName(tr("Command line"));
    command_->setPlaceholderText(tr("A command line, such as cargo test --offline"));
    command_->setFont(fixedFont());
    connect(command_, &QLineEdit::textChanged, this, &CommandBar::changed);
    connect(command_, &QLineEdit::returnPressed, this, &CommandBar::submitted);
    setFocusProxy(command_);

    auto* layout = new QHBoxLayout(this);
    layout->setContentsMargins({});
    layout->addWidget(command_);
}

std::optional<RunOrder> CommandBar::order() const {
    return commandLine().isEmpty() ? std::nullopt : std::optional(shellOrder(commandLine()));
}

QString CommandBar::commandLine() const {
    return command_->text().trimmed();
}

void CommandBar::setCommandLine(const QString& text) {
    command_->setText(text);
}

} // namespace grantscope
