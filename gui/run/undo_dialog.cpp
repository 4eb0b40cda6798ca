#include "gui/run/undo_dialog.h"

#include "gui/widgets/filtered_view.h"
#include "gui/widgets/item_views.h"
#include "model/common/text.h"

#include <QDialogButtonBox>
#include <QPushButton>
#include <QVBoxLayout>

namespace grantscope {

UndoDialog::UndoDialog(ProjectState project, UndoRequest request, const QString& runTitle, QWidget* parent)
    : QDialog(parent), project_(std::move(project)), request_(std::move(request)),
      status_((new Label)->wrapped()) {
    setObjectName("undoDialog");
    setWindowTitle(request_.redo ? tr("Redo the run's changes") : tr("Undo the run's changes"));
    setAttribute(Qt::WA_DeleteOnClose);
    auto* table = new FilteredView(makeTable(tr("What would be done")));
    table->setObjectName("undoSteps");
    table->setModel(&model_, false);
    sizeColumns(table->view(), {"*leave alone", "", ""});
    status_->setObjectName("undoStatus");
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Ok | QDialogButtonBox::Cancel);
    confirm_ = buttons->button(QDialogButtonBox::Ok);
    confirm_->setObjectName("confirmUndo");
    confirm_->setText(request_.redo ? tr("Redo") : tr("Undo"));
    connect(buttons, &QDialogButtonBox::accepted, this, &UndoDialog::accept);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);

    auto* row = new QHBoxLayout;
    row->addWidget(status_, 1);
    row->addWidget(buttons);
    auto* layout = new QVBoxLayout(this);
    layout->addWidget((new Label(runTitle))->bold()->elided());
    layout->addWidget(table, 1);
    layout->addLayout(row);
    resize(820, 440);
    work(false);
}

void UndoDialog::accept() {
    if (confirm_->isEnabled())
        work(true);
}

// Closing the dialog stops an undo part of the way, which is safe: the next one finishes it.
void UndoDialog::work(bool applies) {
    confirm_->setEnabled(false);
    status_->setText(applies ? tr("Restoring…") : tr("Comparing the workspace with the record…"));
    job_.start(
        [this, applies](const std::stop_token& stop) {
            const RecordProgress progress = [this, &stop](const std::string& words) {
                QMetaObject::invokeMethod(
                    this, [this, words] { status_->setText(displaySentence(words) + "…"); },
                    Qt::QueuedConnection);
                return !stop.stop_requested();
            };
            return applies ? undoRun(project_, request_, progress)
                           : previewUndo(project_, request_, progress);
        },
        [this, applies](UndoReport report) { applies ? conclude(report) : showPreview(std::move(report)); },
        [this](const QString& failure) {
            status_->setText(displaySentence(failure.toStdString()));
            status_->setTone(Tone::Bad);
        });
}

void UndoDialog::showPreview(UndoReport report) {
    if (report.rows.empty())
        status_->setText(request_.redo ? tr("There is nothing to redo.") : tr("There is nothing to undo."));
    else
        status_->setText(
            displayText(report.summary(false)) +
            (report.changesAnything() && !request_.redo ? tr(" What it replaces is kept, for Redo.") : ""));
    confirm_->setEnabled(report.changesAnything());
    model_.show(std::move(report));
}

void UndoDialog::conclude(const UndoReport& report) {
    constexpr qsizetype mostLines = 30;
    QStringList lines{displayText(report.summary(true))};
    for (const UndoRow& row : report.rows)
        if (row.action == UndoStep::Action::Leave && lines.size() < mostLines)
            lines << displayText(nameInWorkspace(row.path, report.workspace) + ": " + row.note);
    emit undone(report.isComplete() ? Tone::Good : Tone::Warning, lines.join('\n'));
    QDialog::accept();
}

} // namespace grantscope
