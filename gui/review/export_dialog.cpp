#include "gui/review/export_dialog.h"

#include "engine/base/paths.h"
#include "gui/review/settings_dialog.h"
#include "gui/widgets/actions.h"
#include "gui/widgets/file_dialogs.h"
#include "gui/widgets/filtered_view.h"
#include "gui/widgets/item_views.h"
#include "gui/widgets/message_bar.h"
#include "gui/widgets/splitter.h"
#include "gui/widgets/theme.h"
#include "model/common/text.h"

#include <QClipboard>
#include <QComboBox>
#include <QDialogButtonBox>
#include <QGuiApplication>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QVBoxLayout>

namespace grantscope {

ExportDialog::ExportDialog(Session& session, QWidget* parent)
    : QDialog(parent), session_(session), format_(new QComboBox), message_(new MessageBar),
      notes_(new ExportNotesModel(this)), text_(new QPlainTextEdit),
      copy_(makeAction(this, "copyExport", tr("Copy"))),
      merge_(makeAction(this, "mergeExport", tr("Merge into…"))),
      save_(makeAction(this, "saveExport", tr("Save as…"), QKeySequence::Save)) {
    setWindowTitle(tr("Export the policy"));
    setAttribute(Qt::WA_DeleteOnClose);
    format_->setObjectName("exportFormat");
    format_->setAccessibleName(tr("Format"));
    for (const ExportFormat& known : exportFormats())
        format_->addItem(QStringLiteral("%1 (%2)").arg(displayText(known.title), displayText(known.name)));
    message_->setObjectName("exportMessage");
    text_->setObjectName("exportText");
    text_->setAccessibleName(tr("The exported file"));
    text_->setReadOnly(true);
    text_->setTabChangesFocus(true);
    text_->setFont(fixedFont());
    text_->setLineWrapMode(QPlainTextEdit::NoWrap);
    auto* notes = new FilteredView(makeTable(tr("What the export loses or widens")));
    notes->setObjectName("exportNotes");
    notes->setModel(notes_);
    notes->addToBar(format_, true);
    sizeColumns(notes->view(), {"*widened", "~/project/.git/config.worktree", ""});

    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Close);
    buttons->button(QDialogButtonBox::Close)->setAutoDefault(false);
    buttons->addButton(makeButton(copy_), QDialogButtonBox::ActionRole);
    buttons->addButton(makeButton(merge_), QDialogButtonBox::ActionRole);
    buttons->addButton(makeButton(save_, true), QDialogButtonBox::AcceptRole);
    auto* layout = new QVBoxLayout(this);
    layout->addWidget(makeSplitter(Qt::Vertical, "exportPanes", {notes, text_}, {45, 55}), 1);
    layout->addWidget(message_);
    layout->addWidget(buttons);
    resize(1060, 620);

    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    connect(copy_, &QAction::triggered, this, [this] {
        QGuiApplication::clipboard()->setText(QString::fromStdString(exported_.text));
        message_->showMessage(Tone::Good, tr("Copied."));
    });
    merge_->setToolTip(
        tr("Edit an existing settings file, with a preview; its other keys and comments stay"));
    connect(merge_, &QAction::triggered, this, [this] {
        chooseFile(this, tr("Choose the settings file"), {}, [this](const std::string& file) {
            openMergeDialog(session_, format().name, file, this);
        })->setFilter(QDir::AllEntries | QDir::AllDirs | QDir::Hidden | QDir::NoDotAndDotDot);
    });
    connect(save_, &QAction::triggered, this, &ExportDialog::askWhereToSave);
    connect(format_, &QComboBox::currentIndexChanged, this, &ExportDialog::generate);
    connect(&session, &Session::policyChanged, this, &ExportDialog::generate);
    format_->setFocus();
    generate();
}

const ExportFormat& ExportDialog::format() const {
    return exportFormats()[static_cast<std::size_t>(format_->currentIndex())];
}

void ExportDialog::generate() {
    showExport({});
    if (format().everRun)
        message_->clear();
    else
        message_->showMessage(
            Tone::Info,
            tr("This format has never been run under its real program. Try it before you rely on it."));
    const auto fail = [this](const QString& failure) { message_->showMessage(Tone::Bad, failure); };
    job_.cancel();
    session_.afterSaves(this, [this, fail](const QString& failure) {
        if (!failure.isEmpty())
            return fail(failure);
        job_.start(
            [machine = session_.machine(), options = session_.options(),
             name = format().name](const std::stop_token& /*stop*/) {
                return exportPolicy(*loadPolicy(machine, options), name);
            },
            [this](Export exported) { showExport(std::move(exported)); }, fail);
    });
}

void ExportDialog::showExport(Export exported) {
    exported_ = std::move(exported);
    notes_->show(session_.machine(), exported_.notes);
    text_->setPlainText(displayLines(exported_.text));
    copy_->setEnabled(!exported_.text.empty());
    merge_->setEnabled(!exported_.text.empty() && format().merge != nullptr);
    save_->setEnabled(!exported_.text.empty());
}

void ExportDialog::askWhereToSave() {
    chooseFileToSave(this, tr("Save the export; keep it where no run can write"),
                     joinPath(session_.machine().home(), format().fileName),
                     [this](const std::string& file) { saveAs(file); });
}

void ExportDialog::saveAs(const std::string& file) {
    saveJob_.start(
        [exported = exported_, file, policy = session_.policy()](const std::stop_token& /*stop*/) {
            saveExport(exported, {*policy, file});
            return policy->runCanChange(file);
        },
        [this, file](bool rewritable) {
            const QString saved = tr("Saved %1.").arg(displayPath(session_.machine(), file));
            message_->showMessage(rewritable ? Tone::Warning : Tone::Good,
                                  rewritable ? saved + tr(" A run can rewrite it there.") : saved);
        },
        [this](const QString& failure) { message_->showMessage(Tone::Bad, failure); });
}

} // namespace grantscope
