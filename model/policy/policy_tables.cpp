#include "model/policy/policy_tables.h"

#include "engine/base/paths.h"
#include "engine/policy/files/computed_layer.h"
#include "engine/policy/words.h"
#include "model/common/text.h"

namespace grantscope {
namespace {

QString scopeOfSource(const Policy& policy, const std::string& source) {
    if (!source.starts_with('/'))
        return QObject::tr("unsaved");
    if (source == globalPolicyFile(policy.machine()))
        return QObject::tr("all projects");
    if (source == projectPolicyFile(policy.machine(), policy.inputs().workspace))
        return QObject::tr("this project");
    return isComputedPolicy(source) ? QObject::tr("jsonnet") : QObject::tr("file");
}

std::vector<EntryRow> entryRowsOf(const Policy& policy) {
    std::vector<EntryRow> rows;
    for (const Layer& layer : policy.inputs().layers) {
        const QString scope = scopeOfSource(policy, layer.source);
        for (const LayerEntry& entry : layer.allEntries())
            rows.push_back({entry, layer.source, displayPath(policy.machine(), layer.source), scope});
    }
    return rows;
}

Cell entryKindCell(const EntryKind& kind) {
    if (kind.effect == EntryKind::Effect::None)
        return {displayText(kind.label), Tone::Muted, true};
    Cell cell = verdictCell(kind.effect == EntryKind::Effect::Opens ? Verdict::Admitted : Verdict::Refused);
    cell.text = displayText(kind.label);
    if (kind.list == RootList::Write)
        cell.tone = Tone::Warning;
    return cell;
}

} // namespace

std::string locateEntry(const Policy& policy, const LayerEntry& entry) {
    const bool denies = entry.list == RootList::Deny;
    return policy.machine().expand(denies ? fromWorkspace(entry.path).value_or(entry.path) : entry.path,
                                   policy.inputs().workspace);
}

std::optional<EntryRow> entryOfRule(const Policy& policy, const Rule& rule) {
    const RootList list = rule.kind == RuleKind::Read    ? RootList::Read
                          : rule.kind == RuleKind::Write ? RootList::Write
                                                         : RootList::Deny;
    for (EntryRow& row : entryRowsOf(policy))
        if (row.source == rule.source && row.entry.list == list &&
            locateEntry(policy, row.entry) == (rule.matchOf.empty() ? rule.path : rule.matchOf))
            return std::move(row);
    return std::nullopt;
}

QString observationText(const PathRow& row) {
    QStringList parts;
    for (const CensusMode mode : censusModes)
        if (!row.outcomes.of(mode).empty())
            parts << (mode == CensusMode::Readable  ? QObject::tr("%1 with its settings open")
                      : mode == CensusMode::Refused ? QObject::tr("%1 with them closed")
                                                    : QObject::tr("%1 under the policy"))
                         .arg(displayText(outcomeWords(row.outcomes.of(mode))));
    return parts.join("; ");
}

EntriesModel::EntriesModel(QObject* parent) : RowTable({tr("Access"), tr("Path"), tr("Kept")}, parent) {}

void EntriesModel::show(const Policy& policy) {
    updateRows(entryRowsOf(policy), &EntryRow::entry);
}

Cell EntriesModel::cell(const EntryRow& row, int column) const {
    if (column == Access)
        return entryKindCell(row.entry.kind());
    if (column == Scope)
        return {.text = row.scope,
                .tone = row.source.starts_with('/') ? Tone::Muted : Tone::Warning,
                .toolTip = row.sourceText};
    const QString path = displayText(row.entry.path);
    return {.text = path,
            .toolTip =
                tr("%1\nFrom %2\n%3").arg(path, row.sourceText, displayText(row.entry.note)).trimmed()};
}

} // namespace grantscope
