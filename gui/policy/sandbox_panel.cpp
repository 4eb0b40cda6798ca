#include "gui/policy/sandbox_panel.h"

#include "gui/widgets/actions.h"
#include "gui/widgets/file_dialogs.h"
#include "gui/widgets/labels.h"
#include "model/common/text.h"

#include <QComboBox>
#include <QPushButton>
#include <QScrollArea>
#include <QStackedWidget>
#include <QVBoxLayout>

namespace grantscope {

SandboxPanel::SandboxPanel(Session& session, QWidget* layers)
    : session_(session), choice_(new QComboBox), stack_(new QStackedWidget) {
    choice_->setObjectName("sandbox");
    choice_->setAccessibleName(tr("The sandbox to inspect"));
    choice_->setToolTip(choice_->accessibleName());
    choice_->addItem(tr("Grantscope's policy"), QString());
    for (const Dialect& dialect : dialects())
        choice_->addItem(displayText(dialect.title) + (dialect.files == nullptr ? "…" : ""),
                         displayText(dialect.name));
    connect(choice_, &QComboBox::activated, this, &SandboxPanel::choose);

    auto* scroll = new QScrollArea;
    scroll->setWidgetResizable(true);
    scroll->setFrameShape(QFrame::NoFrame);
    scroll->setFocusPolicy(Qt::NoFocus);
    stack_->addWidget(layers);
    stack_->addWidget(scroll);
    auto* top = new QHBoxLayout;
    top->setContentsMargins(2, 0, 4, 0);
    top->addWidget(choice_);
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->addLayout(top);
    column->addWidget(stack_, 1);

    connect(&session, &Session::policyChanged, this, &SandboxPanel::showChoice);
    connect(&session, &Session::problem, this,
            &SandboxPanel::showChoice); // a choice that failed springs back
    showChoice();
}

void SandboxPanel::choose() {
    const std::string name = choice_->currentData().toString().toStdString();
    if (name.empty() || dialectNamed(name).files != nullptr) // any other needs a file to be chosen
        return session_.inspect({.name = name});
    showChoice();
    chooseFile(this, tr("Choose a file with a Bubblewrap command line"), {},
               [this, name](const std::string& file) { session_.inspect({.name = name, .file = file}); });
}

void SandboxPanel::showChoice() {
    const ForeignPolicyPtr foreign = session_.editable() ? nullptr : session_.inspected()->otherSettings();
    choice_->setCurrentIndex(foreign ? choice_->findData(displayText(foreign->dialect().name)) : 0);
    stack_->setCurrentIndex(foreign ? 1 : 0);
    if (foreign)
        showSandbox(*foreign);
}

void SandboxPanel::showSandbox(const ForeignPolicy& policy) {
    auto* content = new QWidget;
    auto* column = new QVBoxLayout(content);
    column->setContentsMargins(2, 6, 4, 0);
    column->setSpacing(2);
    column->addWidget(makeHeading(tr("Settings files")));
    for (const SettingsFile& file : policy.files())
        if (file.exists)
            addFile(file, *column);
    if (std::ranges::none_of(policy.files(), &SettingsFile::exists))
        column->addWidget((new Label(tr("None, so its defaults hold. Yours would be %1.")
                                         .arg(displayPath(policy.machine(), policy.userFile())),
                                     Tone::Muted))
                              ->wrapped());
    for (const SandboxFact& fact : policy.facts()) {
        column->addSpacing(8);
        column->addWidget(makeHeading(displayText(fact.name))->wrapped());
        column->addWidget((new Label(displaySentence(fact.value), Tone::Muted))->wrapped());
    }
    column->addStretch();
    static_cast<QScrollArea*>(stack_->widget(1))->setWidget(content);
}

void SandboxPanel::addFile(const SettingsFile& file, QVBoxLayout& column) {
    const QString path = displayPath(session_.machine(), file.path);
    auto* row = new QWidget;
    QAction* edit =
        makeAction(row, "editSettings", tr("Edit"), {}, [this, file] { emit editRequested(file.path, 0); });
    QPushButton* button = makeButton(edit);
    button->setAccessibleName(tr("Edit %1").arg(path));
    const bool skipped = !file.whySkipped.empty();
    const QString note = skipped ? tr("Skipped, since %1").arg(displayText(file.whySkipped))
                                 : tr("%1 settings").arg(displaySentence(file.scope));
    auto* grid = new QGridLayout(row);
    grid->setContentsMargins(0, 4, 0, 2);
    grid->setSpacing(2);
    grid->addWidget((new Label(path))->elided(), 0, 0, 1, 2);
    grid->addWidget((new Label(note, skipped ? Tone::Warning : Tone::Muted))->wrapped(), 1, 0);
    grid->addWidget(button, 1, 1, Qt::AlignTop);
    grid->setColumnStretch(0, 1);
    column.addWidget(row);
}

} // namespace grantscope
