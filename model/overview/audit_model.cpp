#include "model/overview/audit_model.h"

#include "engine/dialects/sandboxes.h"
#include "model/common/text.h"

namespace grantscope {

AuditMatrix auditBeside(const PolicyPtr& own, const WalkProgress& progress) {
    const SandboxOptions options{.workspace = own->inputs().workspace};
    AuditMatrix matrix{own};
    if (sandboxesSetUp(own->machine(), options).empty())
        return matrix;
    matrix.audit = auditSandboxes(own->machine(), options, progress);
    matrix.ownCells.reserve(matrix.audit.secrets.size());
    for (const AuditedSecret& secret : matrix.audit.secrets)
        matrix.ownCells.push_back(judgeSecret(*own, secret));
    return matrix;
}

void AuditModel::show(AuditMatrix matrix) {
    beginResetModel();
    matrix_ = std::move(matrix);
    endResetModel();
}

const AuditedSandbox* AuditModel::sandboxAt(int column) const {
    const auto number = static_cast<std::size_t>(column - FirstSandbox);
    return column >= FirstSandbox && number < audit().sandboxes.size() ? &audit().sandboxes[number] : nullptr;
}

const AuditCell* AuditModel::cellAt(const QModelIndex& index) const {
    if (!index.isValid() || index.column() < FirstSandbox)
        return nullptr;
    const AuditedSandbox* sandbox = sandboxAt(index.column());
    const std::vector<AuditCell>& cells = sandbox != nullptr ? sandbox->cells : matrix_.ownCells;
    return cells.empty() ? nullptr : &cells.at(static_cast<std::size_t>(index.row()));
}

const AuditedSecret& AuditModel::secretAt(int row) const {
    return audit().secrets.at(static_cast<std::size_t>(row));
}

int AuditModel::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(audit().secrets.size());
}

int AuditModel::columnCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : FirstSandbox + static_cast<int>(audit().sandboxes.size()) + 1;
}

Cell AuditModel::cell(const QModelIndex& index) const {
    const AuditedSecret& secret = secretAt(index.row());
    const Machine& machine = matrix_.own->machine();
    if (index.column() == Secret)
        return {displayPath(machine, secret.path)};
    if (index.column() == Holds)
        return proseCell(!secret.linkedFrom.empty()
                             ? tr("the real name of %1").arg(displayPath(machine, secret.linkedFrom))
                         : secret.certainty == Certainty::Holds
                             ? displayText(secret.holds)
                             : tr("may hold %1").arg(displayText(secret.holds)));
    const AuditCell* verdict = cellAt(index);
    if (verdict == nullptr)
        return {.text = tr("unknown"),
                .tone = Tone::Muted,
                .badge = true,
                .toolTip = displayLines(sandboxAt(index.column())->error)};
    return {.text = verdict->openness == Openness::Asks ? tr("asks first")
                                                        : displayText(nameOf(verdict->openness)),
            .tone = verdict->openness == Openness::Closed ? Tone::Good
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
        return section == Secret ? tr("Secret") : tr("What");
    return sandbox != nullptr ? displayText(sandbox->dialect->title) : tr("Grantscope");
}

} // namespace grantscope
