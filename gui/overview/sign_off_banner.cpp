#include "gui/overview/sign_off_banner.h"

#include "engine/actions/kept_snapshots.h"
#include "gui/compare/comparison_view.h"
#include "gui/overview/sign_off_dialog.h"
#include "gui/widgets/actions.h"
#include "gui/widgets/dialog_frame.h"
#include "gui/widgets/message_bar.h"
#include "model/common/text.h"

#include <QPushButton>
#include <QVBoxLayout>

namespace grantscope {

SignOffBanner::SignOffBanner(Session& session)
    : session_(session), row_(new QHBoxLayout), headline_((new Label)->elided()), changes_(new MessageBar),
      open_(makeAction(this, "showChangesSince", tr("Show the changes"), {}, [this] { openChanges(); })) {
    headline_->setObjectName("signOffHeadline");
    QFont larger = headline_->font();
    larger.setPointSizeF(larger.pointSizeF() * 1.15);
    headline_->setFont(larger);
    changes_->setObjectName("changesSince");
    changes_->setClosable(false);
    changes_->setShownLines(3);
    QAction* sign = makeAction(this, "signOff", tr("Sign off…"), {}, [this] { signOff(); });
    sign->setToolTip(tr("Keep a snapshot of these findings, and from then on see what has changed"));

    row_->setContentsMargins(4, 0, 0, 0);
    row_->addWidget(headline_, 1);
    addButton(sign);
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->addLayout(row_);
    column->addWidget(changes_);
    connect(&watch_, &FileWatch::changed, this, &SignOffBanner::compare);
    showSince();
}

void SignOffBanner::addButton(QAction* action) {
    row_->addWidget(makeButton(action));
}

void SignOffBanner::setAudit(AuditPtr audit, const QString& summary, const QString& failure) {
    audit_ = std::move(audit);
    summary_ = failure.isEmpty() ? summary : failure;
    emit auditChanged(audit_, summary_);
    job_.cancel();
    if (audit_)
        return compare();
    // The bar stays meanwhile, so that the table beneath it does not jump.
    open_->setEnabled(false);
    if (since_ && failure.isEmpty())
        headline_->setText(tr("Looking for changes since %1…").arg(since_->name));
    else if (since_)
        showFailure(failure);
}

void SignOffBanner::compare() {
    if (!audit_)
        return;
    watch_.watch({keptSnapshotsDirectory(session_.machine())});
    watch_.markSeen();
    job_.start([audit = audit_, options = session_.options()](
                   const std::stop_token& /*stop*/) { return changesSinceSignOff(*audit, options); },
               [this](std::optional<SinceSignOff> since) {
                   since_ = std::move(since);
                   showSince();
               },
               [this](const QString& failure) { showFailure(failure); });
}

void SignOffBanner::showSince() {
    const bool changed = since_ && !since_->changes.isEmpty();
    headline_->setText(!since_
                           ? tr("Grantscope shows what a sandbox lets your developer tools read, and why.")
                       : changed ? tr("Since %1, %2.").arg(since_->name, since_->summary)
                                 : tr("Nothing has changed since %1.").arg(since_->name));
    headline_->setToolTip(since_ && !since_->note.isEmpty() ? plainToolTip(since_->note) : QString());
    open_->setEnabled(changed);
    changed ? changes_->showMessage(since_->tone, since_->changes.join('\n'), {open_}) : changes_->clear();
}

void SignOffBanner::showFailure(const QString& failure) {
    headline_->setText(tr("It is not known what has changed since the last sign-off."));
    open_->setEnabled(false);
    changes_->showMessage(Tone::Warning, failure);
}

void SignOffBanner::signOff() {
    auto* dialog = new SignOffDialog(session_, window());
    dialog->setAudit(audit_, summary_);
    connect(this, &SignOffBanner::auditChanged, dialog, &SignOffDialog::setAudit);
    connect(dialog, &QDialog::accepted, this, &SignOffBanner::compare);
    dialog->open();
}

void SignOffBanner::openChanges() {
    if (!since_)
        return;
    auto* dialog = new QDialog(window());
    auto* view = new ComparisonView(session_, "signOffChanges");
    QList<QWidget*> parts{(new Label(tr("From %1, to now").arg(since_->name)))->elided()};
    if (!since_->note.isEmpty()) {
        Label* note = (new Label(since_->note, Tone::Muted))->wrapped()->selectable();
        note->setObjectName("signedNote");
        note->setMaximumHeight(5 * fontMetrics().lineSpacing());
        note->setToolTip(plainToolTip(since_->note));
        parts << note;
    }
    furnishDialog(*dialog, tr("Changes since the sign-off"), parts << view, {1000, 600});
    view->showCompared(since_->compared);
    dialog->open();
}

} // namespace grantscope
