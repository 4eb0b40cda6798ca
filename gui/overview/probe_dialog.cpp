#include "gui/overview/probe_dialog.h"

#include "engine/base/error.h"
#include "engine/base/paths.h"
#include "engine/base/text.h"
#include "engine/policy/files/operator_file.h"
#include "gui/widgets/actions.h"
#include "gui/widgets/file_dialogs.h"
#include "gui/widgets/message_bar.h"
#include "model/common/text.h"

#include <QComboBox>
#include <QFontDatabase>
#include <QLineEdit>
#include <QMenu>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QRadioButton>
#include <QStyle>
#include <QVBoxLayout>

namespace grantscope {
namespace {

// A choice, with its explanation and any controls set in beneath its words.
void addWayToMeasure(QVBoxLayout& layout, QRadioButton* choice, const char* name, const QString& explanation,
                     QWidget* controls = nullptr) {
    choice->setObjectName(name);
    layout.addWidget(choice);
    auto* beneath = new QVBoxLayout;
    const QStyle* style = choice->style();
    beneath->setContentsMargins(style->pixelMetric(QStyle::PM_ExclusiveIndicatorWidth) +
                                    style->pixelMetric(QStyle::PM_RadioButtonLabelSpacing),
                                0, 0, 10);
    beneath->addWidget((new Label(explanation, Tone::Muted))->wrapped());
    if (controls != nullptr)
        beneath->addWidget(controls);
    layout.addLayout(beneath);
}

// A settings file that was opened by hand is not among the sandboxes that are set up here.
bool isOpenedByHand(const SandboxColumn& column) {
    return column.options != SandboxOptions{.name = column.options.name};
}

} // namespace

ProbeDialog::ProbeDialog(PolicyPtr own, std::vector<SandboxColumn> columns, std::size_t chosen,
                         QWidget* parent)
    : QDialog(parent), own_(std::move(own)), columns_(std::move(columns)), confirm_(new QRadioButton),
      through_(new QRadioButton(tr("Through a &wrapper"))), inside_(new QRadioButton(tr("Inside an &agent"))),
      command_(new QLineEdit), agent_(new QComboBox), output_(new QPlainTextEdit), ways_(new QWidget),
      message_(new MessageBar),
      measure_(makeAction(this, "startProbe", tr("Measure"), {}, [this] { measure(); })) {
    setWindowTitle(tr("Measure a sandbox"));
    setAttribute(Qt::WA_DeleteOnClose);
    QStringList confirmable;
    for (const SandboxColumn& column : columns_)
        if (column.canBeConfirmed)
            confirmable << displayText(column.title);
    confirm_->setEnabled(!confirmable.isEmpty());
    confirm_->setText(
        tr("&Confirm %1").arg(confirm_->isEnabled() ? confirmable.join(tr(" and ")) : tr("Codex or srt")));
    command_->setObjectName("wrapperCommand");
    command_->setAccessibleName(tr("The wrapper's command"));
    command_->setPlaceholderText("firejail --private");
    command_->setFont(QFontDatabase::systemFont(QFontDatabase::FixedFont));
    message_->setObjectName("probeMessage");
    message_->setShownLines(5);

    auto* ways = new QVBoxLayout(ways_);
    ways->setContentsMargins(0, 8, 0, 0);
    addWayToMeasure(*ways, confirm_, "confirmWay",
                    confirm_->isEnabled()
                        ? tr("Starts the installed program's own sandbox, with no account or network.")
                        : tr("Neither is installed here with settings that can be read."));
    addWayToMeasure(
        *ways, through_, "throughWay",
        tr("Runs this command in the workspace, with a shell put after it: Firejail, a container, or a "
           "Bubblewrap script of your own."),
        command_);
    addWayToMeasure(*ways, inside_, "insideWay",
                    tr("Save the script, ask the agent to run it, and paste what it printed."),
                    agentControls_ = makeAgentControls());

    auto* cancel = new QPushButton(tr("Close"));
    connect(cancel, &QPushButton::clicked, this, &QDialog::reject);
    QPushButton* go = makeButton(measure_, true);
    auto* buttons = new QHBoxLayout;
    buttons->addWidget(makeForgetButton());
    buttons->addStretch();
    buttons->addWidget(cancel);
    buttons->addWidget(go);

    auto* layout = new QVBoxLayout(this);
    layout->addWidget(
        (new Label(tr("A probe tries to read each secret from inside the real sandbox. It shows no "
                      "content and changes no file.")))
            ->wrapped());
    layout->addWidget(ways_, 1);
    layout->addWidget(message_);
    layout->addLayout(buttons);
    for (QPushButton* button : findChildren<QPushButton*>())
        button->setAutoDefault(false);
    go->setDefault(true);

    for (QRadioButton* way : {confirm_, through_, inside_})
        connect(way, &QRadioButton::toggled, this, &ProbeDialog::updateControls);
    connect(command_, &QLineEdit::textChanged, this, &ProbeDialog::updateControls);
    connect(output_, &QPlainTextEdit::textChanged, this, &ProbeDialog::updateControls);
    connect(this, &QDialog::finished, this, [this] { job_.cancel(); });
    preselect(chosen < columns_.size() ? columns_[chosen] : SandboxColumn());
    resize(fontMetrics().averageCharWidth() * 90, fontMetrics().height() * 36);
}

QWidget* ProbeDialog::makeAgentControls() {
    for (const SandboxColumn& column : columns_)
        if (column.policy && !isOpenedByHand(column))
            agent_->addItem(displayText(column.title), QString::fromStdString(column.options.name));
    agent_->addItem(tr("Another agent"));
    agent_->setObjectName("probedAgent");
    agent_->setAccessibleName(tr("The agent"));
    output_->setObjectName("probeOutput");
    output_->setAccessibleName(tr("What the script printed"));
    output_->setPlaceholderText("gs-probe: begin …");
    output_->setFont(command_->font());
    output_->setLineWrapMode(QPlainTextEdit::NoWrap);
    output_->setTabChangesFocus(true);
    QAction* save = makeAction(this, "saveProbeScript", tr("Save the script…"), {}, [this] {
        chooseFileToSave(this, tr("Save the probe script"), joinPath(own_->inputs().workspace, "probe.sh"),
                         [this](const std::string& file) { saveScript(file); });
    });

    auto* controls = new QWidget;
    auto* grid = new QGridLayout(controls);
    grid->setContentsMargins({});
    grid->addWidget(agent_, 0, 0);
    grid->addWidget(makeButton(save), 0, 1);
    grid->setColumnStretch(2, 1);
    grid->addWidget(output_, 1, 0, 1, 3);
    return controls;
}

QPushButton* ProbeDialog::makeForgetButton() {
    auto* button = new QPushButton(tr("Forget a measurement"));
    auto* menu = new QMenu(button);
    for (const SandboxColumn& column : columns_) {
        const auto forget = [this, name = column.keptAs, directory = column.directory] {
            try {
                forgetMeasurement(own_->machine(), directory, name);
            } catch (const Error& error) {
                return message_->showMessage(Tone::Bad, displaySentence(error.what()));
            }
            emit measurementsChanged();
            accept();
        };
        if (!column.keptAs.empty())
            makeAction(menu, "forgetMeasurement", withoutMnemonics(displayText(column.title)), {}, forget);
    }
    button->setMenu(menu);
    button->setHidden(menu->isEmpty());
    return button;
}

void ProbeDialog::preselect(const SandboxColumn& column) {
    const bool wrapped = column.measurement && !column.measurement->command.empty();
    const bool needsAgent = column.isWrapper ? !wrapped : column.policy && !column.canBeConfirmed;
    if (wrapped)
        command_->setText(QString::fromStdString(column.measurement->command));
    if (const int index = agent_->findData(QString::fromStdString(column.options.name)); needsAgent)
        agent_->setCurrentIndex(index >= 0 ? index : agent_->count() - 1);
    QRadioButton* way = needsAgent ? inside_ : wrapped || !confirm_->isEnabled() ? through_ : confirm_;
    way->setChecked(true);
    (way == through_ ? static_cast<QWidget*>(command_) : way)->setFocus();
}

void ProbeDialog::updateControls() {
    ways_->setEnabled(!job_.running());
    command_->setEnabled(through_->isChecked());
    agentControls_->setEnabled(inside_->isChecked());
    measure_->setEnabled(!job_.running() && (through_->isChecked()  ? !command_->text().trimmed().isEmpty()
                                             : inside_->isChecked() ? !output_->document()->isEmpty()
                                                                    : confirm_->isChecked()));
}

void ProbeDialog::start(const QString& progress, Work work, std::function<void()> done) {
    message_->showMessage(Tone::Info, progress);
    job_.start(
        [own = own_, work = std::move(work)](const std::stop_token& stop) {
            Audit audit = auditSandboxes(own->machine(), {.workspace = own->inputs().workspace}, own,
                                         untilStopped(stop));
            work(audit, {.stop = [&stop] { return stop.stop_requested(); }});
            return true;
        },
        [this, done = std::move(done)](bool /*finished*/) {
            updateControls();
            done();
        },
        [this](QString failure) {
            updateControls();
            if (failure.startsWith("nothing "))
                failure[0] = 'N';
            message_->showMessage(Tone::Bad, failure);
            // One sandbox may have been confirmed although another failed.
            if (confirm_->isChecked())
                emit measurementsChanged();
        });
    updateControls();
}

ProbeDialog::Work ProbeDialog::confirming() const {
    return [own = own_, columns = columns_](Audit& audit, const ProbeLimits& limits) {
        std::vector<std::string> failures;
        const auto confirm = [&](Audit& those) {
            if (std::ranges::any_of(those.sandboxes, canBeConfirmed))
                confirmSandboxes(*own, those, limits);
            for (const AuditedSandbox& sandbox : those.sandboxes)
                if (!sandbox.measuringError.empty())
                    failures.push_back(sandbox.title + ": " + sandbox.measuringError);
        };
        confirm(audit);
        for (const SandboxColumn& column : columns)
            if (column.canBeConfirmed && isOpenedByHand(column)) {
                Audit opened = auditSandboxes(own->machine(), column.options, own,
                                              [&limits](std::size_t /*names*/) { return !limits.stop(); });
                confirm(opened);
            }
        if (!failures.empty())
            throw Error(joinText(failures, "\n"));
    };
}

void ProbeDialog::measure() {
    Work work = confirming();
    if (through_->isChecked())
        work = [own = own_, command = command_->text().toStdString()](Audit& audit,
                                                                      const ProbeLimits& limits) {
            measureThrough(own->machine(), audit, command, limits);
        };
    else if (inside_->isChecked())
        work = [own = own_, output = output_->toPlainText().toStdString(),
                name = agent_->currentData().toString().toStdString()](Audit& audit,
                                                                       const ProbeLimits& /*limits*/) {
            keepProbeOutput(own->machine(), audit, output, "pasted", name);
        };
    start(tr("Measuring…"), std::move(work), [this] {
        emit measurementsChanged();
        accept();
    });
}

void ProbeDialog::saveScript(const std::string& file) {
    start(
        tr("Looking for secrets…"),
        [own = own_, file](Audit& audit, const ProbeLimits& /*limits*/) {
            OperatorFile(*own, file).save(probeScriptFor(own->machine(), audit));
        },
        [this, file] {
            message_->showMessage(
                Tone::Good, tr("Saved. Ask the agent to run: sh %1").arg(displayText(shellQuote(file))));
            output_->setFocus();
        });
}

} // namespace grantscope
