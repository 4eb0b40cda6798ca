#include "gui/run/save_tool_dialog.h"

#include "engine/secrets/redaction.h"
#include "gui/widgets/actions.h"
#include "gui/widgets/labels.h"
#include "gui/widgets/place_box.h"
#include "gui/widgets/theme.h"
#include "model/common/text.h"
#include "model/toolchains/provider_table.h"

#include <QCheckBox>
#include <QDialogButtonBox>
#include <QFormLayout>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QTimer>

namespace grantscope {

SaveToolDialog::SaveToolDialog(Session& session, const QString& line, bool workspaceWrites, bool usedHosts,
                               QWidget* parent)
    : QDialog(parent), session_(session), line_(line.toStdString()), name_(new QLineEdit),
      description_(new QLineEdit), writes_(new QCheckBox(tr("It may change the workspace"))),
      preview_(new QPlainTextEdit), summary_((new Label)->wrapped()->selectable()),
      place_(new PlaceBox(session, "toolPlace")),
      save_(makeAction(this, "saveTool", tr("Save the tool"), {}, [this] { save(); })) {
    setWindowTitle(tr("Save as a tool"));
    setAttribute(Qt::WA_DeleteOnClose);
    name_->setObjectName("toolName");
    description_->setPlaceholderText(tr("What it does, in one line"));
    writes_->setChecked(workspaceWrites);
    summary_->setObjectName("toolSummary");
    preview_->setObjectName("toolSpecification");
    preview_->setAccessibleName(tr("The specification"));
    preview_->setReadOnly(true);
    preview_->setTabChangesFocus(true);
    preview_->setFont(fixedFont());
    connect(name_, &QLineEdit::textChanged, this, &SaveToolDialog::prepare);
    connect(description_, &QLineEdit::textChanged, this, &SaveToolDialog::prepare);
    connect(writes_, &QCheckBox::toggled, this, &SaveToolDialog::prepare);

    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Cancel);
    buttons->button(QDialogButtonBox::Cancel)->setAutoDefault(false);
    buttons->addButton(makeButton(save_, true), QDialogButtonBox::AcceptRole);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    auto* form = new QFormLayout;
    form->addRow(tr("&Name"), name_);
    form->addRow(tr("&Description"), description_);
    form->addRow(QString(), writes_);
    auto* row = new QHBoxLayout;
    row->addStretch(1);
    row->addWidget(place_);
    row->addWidget(buttons);
    auto* column = new QVBoxLayout(this);
    column->addLayout(form);
    column->addWidget(preview_, 1);
    if (usedHosts)
        column->addWidget(
            (new Label(tr("This run connected to a host, but a tool has no network."), Tone::Warning))
                ->wrapped());
    column->addWidget(summary_);
    column->addLayout(row);
    resize(760, 500);
    prepare();
}

// An empty name stands for the one that is suggested.
void SaveToolDialog::prepare() {
    save_->setEnabled(false);
    job_.start(
        [policy = session_.policy(), files = session_.specifications(),
         asked = CommandAsTool{.line = line_,
                               .name = name_->text().trimmed().toStdString(),
                               .description = description_->text().trimmed().toStdString(),
                               .workspaceWrites = writes_->isChecked()}](const std::stop_token& /*stop*/) {
            const Machine& machine = policy->machine();
            const std::string& workspace = policy->inputs().workspace;
            const Catalog catalog = loadWhatIsSound(files).catalog;
            CommandAsTool command = asked;
            if (const std::string start = policy->startDirectory(); start != workspace)
                command.directory = start.substr(workspace.size() + 1);
            if (command.name.empty())
                command.name = suggestToolName(catalog, workspace, withoutSecrets(machine, command.line));
            SettingsChange change{.after = specificationOfCommand(machine, catalog, command)};
            change.file = savedToolFile(machine, command.name);
            if (fileKind(change.file) != FileKind::Absent)
                throw Error(machine.abbreviate(change.file) + " exists already; choose another name");
            return std::pair(std::move(change), command.name);
        },
        [this](std::pair<SettingsChange, std::string> proposed) {
            change_ = std::move(proposed.first);
            name_->setPlaceholderText(displayText(proposed.second));
            preview_->setPlainText(displayLines(change_.after));
            summary_->setTone(Tone::Plain);
            summary_->setText(
                tr("This creates %1. “grantscope run --tool %2” then runs it, and every census "
                   "measures it.")
                    .arg(displayPath(session_.machine(), change_.file), displayText(proposed.second)));
            save_->setEnabled(true);
        },
        [this](const QString& failure) { showFailure(failure); });
}

void SaveToolDialog::showFailure(const QString& failure) {
    setEnabled(true);
    summary_->setText(displaySentence(failure.toStdString()));
    summary_->setTone(Tone::Bad);
}

void SaveToolDialog::save() {
    setEnabled(false);
    job_.start([change = change_, policy = session_.policy()](
                   const std::stop_token& /*stop*/) { return saveSettingsChange(change, *policy); },
               [this](const SavedEdit& edit) {
                   session_.keepSpecification(edit, place_->file());
                   session_.afterSaves(this, [this](const QString& failure) {
                       failure.isEmpty() ? finish(change_.file) : showFailure(failure);
                   });
               },
               [this](const QString& failure) { showFailure(failure); });
}

void SaveToolDialog::finish(const std::string& file) {
    if (session_.loading())
        return QTimer::singleShot(10, this, [this, file] { finish(file); });
    accept();
    emit saved(file);
}

} // namespace grantscope
