#include "model/overview/audit_model.h"

#include "engine/dialects/sandboxes.h"
#include "model/common/text.h"

namespace grantscope {

Audit auditBeside(const PolicyPtr& own, const WalkProgress& progress) {
    const SandboxOptions options{.workspace = own->inputs().workspace};
    return sandboxesSetUp(own->machine(), options).empty()
               ? Audit()
               : auditSandboxes(own->machine(), options, own, progress);
}

void AuditModel::show(std::shared_ptr<const Audit> audit, bool uncertainToo) {
    beginResetModel();
    audit_ = std::move(audit);
    rows_ = audit_->rowsToShow(uncertainToo);
    endResetModel();
}

const AuditedSandbox* AuditModel::sandboxAt(int column) const {
    const auto number = static_cast<std::size_t>(column - FirstSandbox);
    return column >= FirstSandbox && number < audit().sandboxes.size() ? &audit().sandboxes[number] : nullptr;
}

const SecretCell* AuditModel::cellAt(const QModelIndex& index) const {
    if (!index.isValid() || index.column() < FirstSandbox)
        return nullptr;
    const AuditedSandbox* sandbox = sandboxAt(index.column());
    const std::vector<SecretCell>& cells = (sandbox != nullptr ? sandbox->review : audit().own.value()).cells;
    return cells.empty() ? nullptr : &cells.at(rows_.at(static_cast<std::size_t>(index.row())));
}

const Secret& AuditModel::secretAt(int row) const {
    return audit().inventory.secrets.at(rows_.at(static_cast<std::size_t>(row)));
}

int AuditModel::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(rows_.size());
}

int AuditModel::columnCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : FirstSandbox + static_cast<int>(audit().sandboxes.size()) + 1;
}

Cell AuditModel::cell(const QModelIndex& index) const {
    const Secret& secret = secretAt(index.row());
    const Machine& machine = audit().own.value().subject->view()->machine();
    if (index.column() == Path)
        return {displayPath(machine, secret.path)};
    if (index.column() == Holds)
        return proseCell(!secret.linkedFrom.empty()
                             ? tr("the real name of %1").arg(displayPath(machine, secret.linkedFrom))
                         : secret.certainty == Certainty::Holds
                             ? displayText(secret.holds)
                             : tr("may hold %1").arg(displayText(secret.holds)));
    const SecretCell* verdict = cellAt(index);
    if (verdict == nullptr)
        return {.text = tr("unknown"),
                .tone = Tone::Muted,
                .badge = true,
                .toolTip = displayLines(sandboxAt(index.column())->error)};
    return {.text = verdict->openness == Openness::Asks ? tr("asks first")
                                                        : displayText(nameOf(verdict->openness)),
            .tone = verdict->openness <= Openness::Hidden ? Tone::Good
                    : verdict->openness == Openness::Asks ? Tone::Warning
                                                          : Tone::Bad,
            .badge = true,
            .toolTip = displayText(verdict->decision.message)};
}

QVariant AuditModel::data(const QModelIndex& index, int role) const {
    return index.isValid() ? cell(index).data(role) : QVariant();
}

QVariant AuditModel::headerData(int section, Qt::Orientation orientation, int role) const {
    if (orientation != Qt::Horizontal)
        return {};
    const AuditedSandbox* sandbox = sandboxAt(section);
    if (role == Qt::ToolTipRole && sandbox != nullptr)
        return plainToolTip(displaySentence(sandbox->dialect->basis()));
    if (role != Qt::DisplayRole)
        return {};
    if (section < FirstSandbox)
        return section == Path ? tr("Secret") : tr("What");
    return sandbox != nullptr ? displayText(sandbox->dialect->title) : tr("Grantscope");
}

} // namespace grantscope
