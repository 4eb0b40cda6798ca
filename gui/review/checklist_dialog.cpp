#include "gui/review/checklist_dialog.h"

#include "gui/widgets/actions.h"
#include "gui/widgets/filtered_view.h"
#include "gui/widgets/item_views.h"
#include "gui/widgets/labels.h"
#include "gui/widgets/message_bar.h"
#include "gui/widgets/place_box.h"
#include "gui/widgets/theme.h"

#include <QBoxLayout>
#include <QCheckBox>
#include <QPlainTextEdit>
#include <QPushButton>

namespace grantscope {

ChecklistDialog::ChecklistDialog(Session& session, const RunOrder& order, bool readOnlyWorkspace,
                                 Evidence evidence, std::string output, QWidget* parent)
    : QDialog(parent), model_(session, order, readOnlyWorkspace, std::move(evidence), std::move(output)),
      status_(new MessageBar), output_(new QPlainTextEdit),
      acceptsHarmless_(new QCheckBox(tr(
          "Also add what the reruns need, unless it is a secret, home, a host, or a write outside a cache"))),
      narrows_(new QCheckBox(tr("Where it reads only one file in a directory, keep just that file"))),
      place_(new PlaceBox(session, "learnPlace")),
      start_(makeAction(this, "startLearning", tr("Make it pass"), {}, [this] { start(); })),
      stop_(makeAction(this, "stopLearning", tr("Stop"), {}, [this] { model_.stop(); })) {
    setObjectName("checklistDialog");
    setWindowTitle(tr("Make it pass"));
    setAttribute(Qt::WA_DeleteOnClose);
    auto* list = new FilteredView(makeTable(tr("Changes to make")));
    list->setObjectName("checklist");
    list->setModel(&model_, false);
    list->setEmptyMessage({},
                          tr("Nothing to propose yet. A traced rerun also sees writes to read-only places."));
    sizeColumns(list->view(), {"", "*stays refused", ""});
    makeAction(list->view(), "tickChange", tr("Tick or untick"), QKeySequence(Qt::Key_Space), [this, list] {
        const QModelIndex change = list->current().siblingAtColumn(ChecklistModel::Change);
        model_.setData(change,
                       change.data(Qt::CheckStateRole).toInt() == Qt::Checked ? Qt::Unchecked : Qt::Checked,
                       Qt::CheckStateRole);
    })->setShortcutContext(Qt::WidgetShortcut);
    status_->setObjectName("learnStatus");
    status_->setClosable(false);
    output_->setAccessibleName(tr("The end of the last run's output"));
    output_->setReadOnly(true);
    output_->setTabChangesFocus(true);
    output_->setFont(fixedFont());
    output_->hide();
    acceptsHarmless_->setObjectName("acceptsHarmless");
    acceptsHarmless_->setChecked(true);
    narrows_->setObjectName("narrows");
    narrows_->setChecked(true);

    auto* layout = new QVBoxLayout(this);
    layout->addWidget((new Label(order.title))->bold()->elided());
    layout->addWidget(
        (new Label(tr("Grantscope makes the ticked changes and reruns this up to %1 times, and each run can "
                      "change the "
                      "workspace. It then tries without each change, and keeps only those that are needed.")
                       .arg(LearnRequest::defaultRunLimit),
                   Tone::Muted))
            ->wrapped());
    layout->addWidget(list, 3);
    layout->addWidget(acceptsHarmless_);
    layout->addWidget(narrows_);
    layout->addWidget(status_);
    layout->addWidget(output_, 1);
    layout->addLayout(makeButtonRow());
    resize(900, 500);

    connect(&model_, &ChecklistModel::proposed, this, [this] { setBusy(false); });
    connect(&model_, &ChecklistModel::progressed, this,
            [this](const QString& text) { status_->showMessage(Tone::Info, text); });
    connect(&model_, &ChecklistModel::finished, this, &ChecklistDialog::showEnd);
    start_->setEnabled(false);
    stop_->setEnabled(false);
    list->view()->setFocus();
}

QLayout* ChecklistDialog::makeButtonRow() {
    close_ = new QPushButton(tr("Close"));
    close_->setAutoDefault(false);
    connect(close_, &QPushButton::clicked, this, &QDialog::reject);
    QPushButton* start = makeButton(start_, true);
    start->setDefault(true);
    auto* row = new QHBoxLayout;
    row->addWidget(place_);
    row->addStretch();
    row->addWidget(makeButton(stop_));
    row->addWidget(close_);
    row->addWidget(start);
    return row;
}

void ChecklistDialog::start() {
    output_->hide();
    model_.start(acceptsHarmless_->isChecked(), narrows_->isChecked(), place_->file());
    setBusy(true);
}

void ChecklistDialog::setBusy(bool busy) {
    start_->setEnabled(!busy);
    stop_->setEnabled(busy);
    place_->setEnabled(!busy);
    acceptsHarmless_->setEnabled(!busy);
    narrows_->setEnabled(!busy);
}

void ChecklistDialog::showEnd(bool hasPassed, const QString& text, const QString& output) {
    setBusy(hasPassed);
    stop_->setEnabled(false);
    status_->showMessage(hasPassed ? Tone::Good : Tone::Warning, text);
    if (hasPassed) {
        close_->setDefault(true);
        close_->setFocus();
        emit passed(text);
        return;
    }
    start_->setText(tr("Try again"));
    output_->setPlainText(output.trimmed());
    output_->moveCursor(QTextCursor::End);
    output_->setVisible(!output.isEmpty());
}

} // namespace grantscope
