#include "gui/overview/sign_off_dialog.h"

#include "engine/actions/kept_snapshots.h"
#include "gui/widgets/actions.h"
#include "gui/widgets/labels.h"
#include "model/common/text.h"

#include <QDate>
#include <QDialogButtonBox>
#include <QFormLayout>
#include <QLineEdit>
#include <QLocale>
#include <QPlainTextEdit>
#include <QPushButton>

namespace grantscope {

SignOffDialog::SignOffDialog(Session& session, QWidget* parent)
    : QDialog(parent), session_(session), summary_((new Label)->wrapped()),
      name_(new QLineEdit(tr("%1 review").arg(QLocale().toString(QDate::currentDate(), "MMMM yyyy")))),
      note_(new QPlainTextEdit), failure_((new Label({}, Tone::Bad))->wrapped()->selectable()),
      keep_(makeAction(this, "keepSignOff", tr("Sign off"), QKeySequence(Qt::CTRL | Qt::Key_Return),
                       [this] { keep(); })) {
    setWindowTitle(tr("Sign off"));
    setAttribute(Qt::WA_DeleteOnClose);
    name_->setObjectName("signOffName");
    name_->selectAll();
    note_->setObjectName("signOffNote");
    note_->setPlaceholderText(tr("What was checked, and what was agreed"));
    note_->setTabChangesFocus(true);
    failure_->setObjectName("signOffFailure");
    failure_->hide();
    connect(name_, &QLineEdit::textChanged, this, &SignOffDialog::enableKeeping);

    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Cancel);
    buttons->button(QDialogButtonBox::Cancel)->setAutoDefault(false);
    buttons->addButton(makeButton(keep_, true), QDialogButtonBox::AcceptRole);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    auto* form = new QFormLayout;
    form->addRow(tr("&Name"), name_);
    form->addRow(tr("N&ote"), note_);
    auto* column = new QVBoxLayout(this);
    column->addWidget(summary_);
    if (!session.unsaved().empty())
        column->addWidget(
            (new Label(tr("This includes the window's unsaved changes to the policy."), Tone::Warning))
                ->wrapped());
    column->addLayout(form, 1);
    column->addWidget(
        (new Label(tr("A snapshot is kept in %1, with no secret's value. Signing off accepts no finding.")
                       .arg(displayPath(session.machine(), keptSnapshotsDirectory(session.machine()))),
                   Tone::Muted))
            ->wrapped());
    column->addWidget(failure_);
    column->addWidget(buttons);
    resize(560, 320);
    name_->setFocus();
}

void SignOffDialog::setAudit(const AuditPtr& audit, const QString& summary) {
    audit_ = audit;
    summary_->setText(summary.isEmpty() ? tr("Looking…") : summary);
    enableKeeping();
}

void SignOffDialog::enableKeeping() {
    keep_->setEnabled(audit_ && !job_.running() && !name_->text().trimmed().isEmpty());
}

void SignOffDialog::keep() {
    job_.start([audit = audit_, options = session_.options(),
                signOff = SignOff{name_->text().toStdString(), note_->toPlainText().toStdString()}](
                   const std::stop_token& /*stop*/) { return keepSignOff(*audit, options, signOff); },
               [this](const std::string& /*file*/) { accept(); },
               [this](const QString& failure) {
                   failure_->setText(displaySentence(failure.toStdString()));
                   failure_->show();
                   enableKeeping();
               });
    enableKeeping();
}

} // namespace grantscope
