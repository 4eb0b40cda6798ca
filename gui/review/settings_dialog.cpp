#include "gui/review/settings_dialog.h"

#include "engine/actions/backups.h"
#include "engine/dialects/editing/closing.h"
#include "engine/dialects/export.h"
#include "gui/widgets/actions.h"
#include "gui/widgets/labels.h"
#include "gui/widgets/theme.h"
#include "model/common/text.h"

#include <QCheckBox>
#include <QDialog>
#include <QDialogButtonBox>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QSyntaxHighlighter>
#include <QVBoxLayout>

namespace grantscope {
namespace {

class ChangedLines : public QSyntaxHighlighter {
public:
    explicit ChangedLines(QPlainTextEdit* view) : QSyntaxHighlighter(view->document()), view_(view) {}

protected:
    void highlightBlock(const QString& line) override {
        if (line.startsWith('+') || line.startsWith('-'))
            setFormat(0, static_cast<int>(line.size()),
                      toneColour(line.startsWith('+') ? Tone::Good : Tone::Bad, view_->palette()));
    }

private:
    QPlainTextEdit* view_;
};

struct ProposedSettings {
    SettingsChange change;
    QStringList notes;
};

class SettingsDialog : public QDialog {
public:
    /// It is called on another thread, with whether the option is ticked.
    using Proposer = std::function<ProposedSettings(bool)>;

    /// With no `option`, there is no box to tick.
    SettingsDialog(Session& session, const QString& title, const QString& option, Proposer propose,
                   QWidget* parent)
        : QDialog(parent), session_(session), propose_(std::move(propose)),
          summary_((new Label)->wrapped()->selectable()), preview_(new QPlainTextEdit),
          option_(new QCheckBox(option)),
          save_(makeAction(this, "saveSettings", tr("Save the change"), {}, [this] { save(); })) {
        setWindowTitle(title);
        setAttribute(Qt::WA_DeleteOnClose);
        summary_->setObjectName("settingsSummary");
        preview_->setObjectName("settingsPreview");
        preview_->setAccessibleName(tr("The lines that change"));
        preview_->setReadOnly(true);
        preview_->setTabChangesFocus(true);
        preview_->setFont(fixedFont());
        new ChangedLines(preview_);
        option_->setObjectName("settingsOption");
        connect(option_, &QCheckBox::toggled, this, &SettingsDialog::prepare);

        auto* buttons = new QDialogButtonBox(QDialogButtonBox::Cancel);
        buttons->button(QDialogButtonBox::Cancel)->setAutoDefault(false);
        buttons->addButton(makeButton(save_, true), QDialogButtonBox::AcceptRole);
        connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
        auto* grid = new QGridLayout(this);
        grid->addWidget(summary_, 0, 0, 1, 2);
        grid->addWidget(preview_, 1, 0, 1, 2);
        grid->addWidget(option_, 2, 0);
        grid->addWidget(buttons, 2, 1);
        option_->setHidden(option.isEmpty());
        resize(760, 460);
        prepare();
    }

private:
    void prepare() {
        save_->setEnabled(false);
        job_.start([propose = propose_, ticked = option_->isChecked()](
                       const std::stop_token& /*stop*/) { return propose(ticked); },
                   [this](ProposedSettings proposed) { showProposal(std::move(proposed)); },
                   [this](const QString& failure) { showFailure(failure); });
    }

    void showProposal(ProposedSettings proposed) {
        change_ = std::move(proposed.change);
        const QString file = displayPath(session_.machine(), change_.file);
        summary_->setTone(Tone::Plain);
        summary_->setText(
            change_.changesNothing() ? tr("%1 has this change already.").arg(file)
            : change_.before
                ? tr("This changes %1, and keeps a dated copy of its former text in %2.")
                      .arg(file, displayPath(session_.machine(), backupDirectory(session_.machine())))
                : tr("This creates %1.").arg(file));
        preview_->setPlainText((QStringList(displayLines(change_.preview())) + proposed.notes).join('\n'));
        save_->setEnabled(!change_.changesNothing());
    }

    void showFailure(const QString& failure) {
        summary_->setText(failure);
        summary_->setTone(Tone::Bad);
        preview_->clear();
    }

    void save() {
        save_->setEnabled(false);
        option_->setEnabled(false);
        session_.saveSettings(change_, this, [this](const QString& failure) {
            failure.isEmpty() ? accept() : showFailure(failure);
        });
    }

    Session& session_;
    Proposer propose_;
    SettingsChange change_;
    Label* summary_;
    QPlainTextEdit* preview_;
    QCheckBox* option_;
    QAction* save_;
    Job job_;
};

} // namespace

void openClosingDialog(Session& session, const ForeignPolicyPtr& policy,
                       const std::vector<std::string>& chosen, const std::vector<std::string>& all,
                       QWidget* parent) {
    const auto propose = [policy, chosen, all](bool closeAll) {
        return ProposedSettings{closingChange(*policy, closeAll ? all : chosen)};
    };
    (new SettingsDialog(
         session, QObject::tr("Change the settings of %1").arg(displayText(policy->dialect().title)),
         all.size() > chosen.size()
             ? QObject::tr("Close all %1 secrets that it leaves open").arg(displayCount(all.size()))
             : QString(),
         propose, parent))
        ->open();
}

void openMergeDialog(Session& session, std::string_view format, const std::string& file, QWidget* parent) {
    const auto propose = [machine = session.machine(), options = session.options(),
                          format = std::string(format), file](bool /*ticked*/) {
        MergedExport merged = mergeExport(*loadPolicy(machine, options), format, file);
        ProposedSettings proposed{std::move(merged.change)};
        for (const ExportNote& note : merged.exported.notes)
            proposed.notes << displayText(note.line(machine));
        return proposed;
    };
    (new SettingsDialog(session, QObject::tr("Merge the policy into a settings file"), {}, propose, parent))
        ->open();
}

} // namespace grantscope
