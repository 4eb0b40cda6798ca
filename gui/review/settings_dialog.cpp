#include "gui/review/settings_dialog.h"

#include "engine/actions/backups.h"
#include "engine/base/text.h"
#include "engine/dialects/editing/closing.h"
#include "engine/dialects/export.h"
#include "engine/review/tools_that_read.h"
#include "gui/widgets/actions.h"
#include "gui/widgets/labels.h"
#include "gui/widgets/place_box.h"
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
                      toneColour(line.startsWith('+') ? Tone::Info : Tone::Warning, view_->palette()));
    }

private:
    QPlainTextEdit* view_;
};

struct ProposedSettings {
    SettingsChange change; ///< with no file, `edit` holds just in the window
    QStringList notes;
    std::optional<PolicyEdit> edit;    ///< the same change, where it is to our own policy
    std::vector<std::string> missedBy; ///< a sentence on the tools that read each path that it closes
};

ProposedSettings proposePolicyEdit(const PolicyPtr& policy, const std::string& file, const PolicyEdit& edit) {
    if (!file.empty())
        return {.change = PolicyStore(policy, file).preview(edit), .edit = edit};
    ProposedSettings proposed{.edit = edit};
    for (const LayerEntry& entry : edit.added)
        proposed.notes << "+ " + displayText(entry.kind().action) + ' ' + displayText(entry.path);
    for (const LayerEntry& entry : edit.removed)
        proposed.notes << "- " + displayText(entry.kind().action) + ' ' + displayText(entry.path);
    return proposed;
}

QString closeAllOption(std::size_t chosen, std::size_t all) {
    return all > chosen ? QObject::tr("Close all %1 secrets that it leaves open").arg(displayCount(all))
                        : QString();
}

class SettingsDialog : public QDialog {
public:
    /// It is called on another thread, with whether the option is ticked, and with the file of the place.
    using Proposer = std::function<ProposedSettings(bool, const std::string&)>;

    /// With no `option` there is no box to tick, and with no `place` the proposer chooses the file.
    SettingsDialog(Session& session, const QString& title, const QString& option, Proposer propose,
                   QWidget* parent, PlaceBox* place = nullptr)
        : QDialog(parent), session_(session), propose_(std::move(propose)),
          summary_((new Label)->wrapped()->selectable()), preview_(new QPlainTextEdit),
          missedBy_((new Label({}, Tone::Warning))->wrapped()->selectable()), option_(new QCheckBox(option)),
          place_(place),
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
        missedBy_->setObjectName("settingsMissedBy");
        auto* row = new QHBoxLayout;
        row->addWidget(option_);
        row->addStretch(1);
        if (place != nullptr) {
            row->addWidget(place);
            connect(place, &QComboBox::currentIndexChanged, this, &SettingsDialog::prepare);
        }
        row->addWidget(buttons);
        auto* column = new QVBoxLayout(this);
        column->addWidget(summary_);
        column->addWidget(preview_, 1);
        column->addWidget(missedBy_);
        column->addLayout(row);
        option_->setHidden(option.isEmpty());
        resize(760, 460);
        prepare();
    }

private:
    void prepare() {
        save_->setEnabled(false);
        job_.start([propose = propose_, ticked = option_->isChecked(),
                    file = place_ != nullptr ? place_->file() : std::string()](
                       const std::stop_token& /*stop*/) { return propose(ticked, file); },
                   [this](ProposedSettings proposed) { showProposal(std::move(proposed)); },
                   [this](const QString& failure) { showFailure(failure); });
    }

    void showProposal(ProposedSettings proposed) {
        proposed_ = std::move(proposed);
        const SettingsChange& change = proposed_.change;
        const QString file = displayPath(session_.machine(), change.file);
        summary_->setTone(Tone::Plain);
        summary_->setText(
            change.file.empty()       ? tr("This changes no file. It holds until the window closes.")
            : change.changesNothing() ? (change.notes.empty() ? tr("%1 has this change already.")
                                                              : tr("No change to %1 closes this."))
                                            .arg(file)
            : change.before
                ? tr("This changes %1, and keeps a dated copy of its former text in %2. Undo takes it back.")
                      .arg(file, displayPath(session_.machine(), backupDirectory(session_.machine())))
                : tr("This creates %1. Undo takes it back.").arg(file));
        QStringList lines;
        for (const std::string& note : change.notes)
            lines << displayText(note) + '\n';
        if (!change.file.empty())
            lines << displayLines(change.preview());
        lines << proposed_.notes;
        preview_->setPlainText(lines.join('\n'));
        missedBy_->setText(tr("These tools will go without the files: %1")
                               .arg(displayText(joinText(proposed_.missedBy, " "))));
        missedBy_->setHidden(proposed_.missedBy.empty());
        save_->setText(change.file.empty() ? tr("Make the change") : tr("Save the change"));
        save_->setEnabled(!change.changesNothing());
    }

    void showFailure(const QString& failure) {
        summary_->setText(failure);
        summary_->setTone(Tone::Bad);
        preview_->clear();
        missedBy_->hide();
    }

    void save() {
        save_->setEnabled(false);
        option_->setEnabled(false);
        const auto finish = [this](const QString& failure) {
            failure.isEmpty() ? accept() : showFailure(failure);
        };
        if (!proposed_.edit)
            return session_.saveSettings(proposed_.change, this, finish);
        const PolicyEdit& edit = *proposed_.edit;
        const std::string& file = proposed_.change.file;
        if (!edit.removed.empty())
            session_.removeEntries(edit.removed, file.empty() ? std::string(unsavedSource) : file);
        else
            file.empty() ? session_.addEntries(edit.added) : session_.saveChanges(file, edit);
        session_.afterSaves(this, finish);
    }

    Session& session_;
    Proposer propose_;
    ProposedSettings proposed_;
    Label* summary_;
    QPlainTextEdit* preview_;
    Label* missedBy_;
    QCheckBox* option_;
    PlaceBox* place_;
    QAction* save_;
    Job job_;
};

} // namespace

void openClosingDialog(Session& session, const ForeignPolicyPtr& policy,
                       const std::vector<std::string>& chosen, const std::vector<std::string>& all,
                       QWidget* parent) {
    const auto propose = [policy, chosen, all](bool closeAll, const std::string& /*file*/) {
        const std::vector<std::string>& paths = closeAll ? all : chosen;
        ProposedSettings proposed{closingChange(*policy, paths)};
        proposed.missedBy = sentencesOnToolsThatRead(policy->machine(), proposed.change.closed);
        return proposed;
    };
    (new SettingsDialog(session,
                        QObject::tr("Change the settings of %1").arg(displayText(policy->dialect().title)),
                        closeAllOption(chosen.size(), all.size()), propose, parent))
        ->open();
}

void openDenialDialog(Session& session, const std::vector<LayerEntry>& chosen,
                      const std::vector<LayerEntry>& all, QWidget* parent) {
    const auto propose = [policy = session.policy(), chosen, all](bool closeAll, const std::string& file) {
        const std::vector<LayerEntry>& denials = closeAll ? all : chosen;
        ProposedSettings proposed = proposePolicyEdit(policy, file, {.added = denials});
        std::vector<std::string> paths;
        paths.reserve(denials.size());
        for (const LayerEntry& denial : denials)
            paths.push_back(policy->machine().expand(denial.path, policy->inputs().workspace));
        proposed.missedBy = sentencesOnToolsThatRead(policy->machine(), paths);
        return proposed;
    };
    auto* place = new PlaceBox(session, "denialPlace");
    // A secret that is closed for one project would stay open to the next.
    if (!session.options().policyFile)
        place->setCurrentIndex(static_cast<int>(session.savePlaces().size()) - 1);
    (new SettingsDialog(session, QObject::tr("Change Grantscope's policy"),
                        closeAllOption(chosen.size(), all.size()), propose, parent, place))
        ->open();
}

void openRemovalDialog(Session& session, const std::string& source, const PolicyEdit& chosen,
                       const PolicyEdit& all, QWidget* parent) {
    const auto propose = [policy = session.policy(), file = source == unsavedSource ? std::string() : source,
                          chosen, all](bool removeAll, const std::string& /*file*/) {
        return proposePolicyEdit(policy, file, removeAll ? all : chosen);
    };
    (new SettingsDialog(session, QObject::tr("Change Grantscope's policy"),
                        all.removed.size() > 1 && !chosen.removed.empty()
                            ? QObject::tr("Remove all %1 of its rules that have a finding")
                                  .arg(displayCount(all.removed.size()))
                            : QString(),
                        propose, parent))
        ->open();
}

void openMergeDialog(Session& session, std::string_view format, const std::string& file, QWidget* parent) {
    const auto propose = [machine = session.machine(), options = session.options(),
                          format = std::string(format), file](bool /*ticked*/, const std::string& /*place*/) {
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
