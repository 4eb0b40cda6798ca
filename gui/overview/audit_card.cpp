#include "gui/overview/audit_card.h"

#include "engine/policy/files/entries.h"
#include "gui/review/settings_dialog.h"
#include "gui/widgets/item_views.h"
#include "model/common/text.h"

#include <QAction>

namespace grantscope {

AuditCard::AuditCard(Session& session)
    : SearchingCard("audit", tr("Your agents' sandboxes, against the secrets here"), session),
      model_(new AuditModel(this)),
      inspect_(addCardAction("inspectSandbox", tr("Inspect"), [this] { inspect(); })),
      close_(addCardAction("closeSecret", tr("Close it…"), [this] { closeCurrent(); })),
      table_(addTable(model_, {}, 8, true)), why_((new Label)->wrapped()->selectable()),
      warnings_((new Label({}, Tone::Warning))->wrapped()->selectable()) {
    inspect_->setToolTip(tr("Open this sandbox's settings on the Policy page"));
    close_->setToolTip(tr("Preview the change to the settings that closes this secret"));
    why_->setObjectName("auditWhy");
    warnings_->setObjectName("auditWarnings");
    addToBody(why_);
    addToBody(warnings_);
    table_->setSelectionBehavior(QAbstractItemView::SelectItems);
    table_->setSelectionMode(QAbstractItemView::SingleSelection);
    table_->addActions({inspect_, close_});
    connect(table_, &QAbstractItemView::activated, close_, &QAction::trigger);
    connect(table_->selectionModel(), &QItemSelectionModel::currentChanged, this, &AuditCard::showCurrent);
    addFold("foldAudit", [this] { showAudit(); });
    hide();
}

void AuditCard::refresh() {
    search(
        [policy = session().policy()](const WalkProgress& progress) {
            return std::make_shared<const Audit>(auditBeside(policy, progress));
        },
        [this](std::shared_ptr<const Audit> audit) {
            audit_ = std::move(audit);
            showAudit();
        });
}

void AuditCard::showAudit() {
    const QModelIndex before = table_->currentIndex();
    const std::string chosen = before.isValid() ? model_->secretAt(before.row()).path : std::string();
    model_->show(audit_, isUnfolded());
    const Audit& audit = *audit_;
    setFoldedCount(static_cast<std::size_t>(
        std::ranges::count(audit.inventory.secrets, Certainty::MayHold, &Secret::certainty)));
    QStringList samples{"", "the real name of ~/.aws/credentials, and more"};
    while (samples.size() < model_->columnCount())
        samples << "*asks first   ";
    sizeColumns(table_, samples);

    QStringList warnings;
    for (const AuditedSandbox& sandbox : audit.sandboxes)
        for (const std::string& warning :
             sandbox.policy ? sandbox.policy->warnings() : std::vector{sandbox.error})
            warnings << tr("%1: %2").arg(displayText(sandbox.dialect->title), displayText(warning).left(400));
    for (const std::string& gap : audit.gaps(session().machine()))
        warnings << displayText(gap);
    warnings_->setText(warnings.mid(0, 6).join('\n'));
    warnings_->setHidden(warnings.isEmpty());
    setSummary(displayText(summaryOf(audit)), audit.outcome() == ReviewOutcome::Failing ? Tone::Bad
                                              : warnings.isEmpty()                      ? Tone::Good
                                                                                        : Tone::Warning);
    QModelIndex current = gravestIn(0, model_->rowCount() - 1);
    for (int row = 0; row < model_->rowCount(); ++row)
        if (model_->secretAt(row).path == chosen)
            current = model_->index(row, before.column());
    table_->setCurrentIndex(current);
    showCurrent();
    setHidden(audit.sandboxes.empty());
}

// The first of the most open cells.
QModelIndex AuditCard::gravestIn(int firstRow, int lastRow) const {
    QModelIndex gravest;
    for (int row = firstRow; row <= lastRow; ++row)
        for (int column = AuditModel::FirstSandbox; column < model_->columnCount(); ++column) {
            const SecretCell* cell = model_->cellAt(model_->index(row, column));
            if (cell != nullptr && (!gravest.isValid() || cell->openness > model_->cellAt(gravest)->openness))
                gravest = model_->index(row, column);
        }
    return gravest;
}

// A secret's name stands for the worst of its row.
QModelIndex AuditCard::currentVerdict() const {
    const QModelIndex current = table_->currentIndex();
    return current.isValid() && current.column() < AuditModel::FirstSandbox
               ? gravestIn(current.row(), current.row())
               : current;
}

void AuditCard::showCurrent() {
    const QModelIndex current = currentVerdict();
    const SecretCell* cell = model_->cellAt(current);
    inspect_->setEnabled(cell != nullptr);
    close_->setEnabled(cell != nullptr && cell->openness > Openness::Hidden);
    close_->setText(cell != nullptr && model_->sandboxAt(current.column()) == nullptr ? tr("Deny")
                                                                                      : tr("Close it…"));
    why_->setHidden(cell == nullptr);
    if (cell == nullptr)
        return;
    why_->setText(
        tr("%1 in %2: %3")
            .arg(displayPath(session().machine(), model_->secretAt(current.row()).path),
                 model_->headerData(current.column(), Qt::Horizontal, Qt::DisplayRole).toString(),
                 displayText(cell->decision.message)) +
        (cell->advice.empty() ? QString() : tr("\nTo close it: %1").arg(displayText(cell->advice))));
}

void AuditCard::inspect() {
    const QModelIndex current = currentVerdict();
    const std::string& path = model_->secretAt(current.row()).path;
    if (const AuditedSandbox* sandbox = model_->sandboxAt(current.column()))
        emit inspectionRequested(std::string(sandbox->dialect->name), path);
    else
        emit pathRequested(path);
}

void AuditCard::closeCurrent() {
    const QModelIndex current = currentVerdict();
    const Secret& secret = model_->secretAt(current.row());
    if (const AuditedSandbox* sandbox = model_->sandboxAt(current.column()))
        openClosingDialog(session(), sandbox->policy, {secret.path}, model_->audit().openIn(*sandbox),
                          window());
    else
        session().addEntry(denialOf(session().machine(), secret.path, denialNote({.secret = secret})));
}

} // namespace grantscope
