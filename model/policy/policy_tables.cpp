#include "model/policy/policy_tables.h"

#include "engine/base/process.h"
#include "engine/base/text.h"
#include "engine/census/catalog.h"
#include "engine/policy/files/computed_layer.h"
#include "engine/policy/rules/preset_writes.h"
#include "engine/policy/words.h"
#include "model/common/text.h"
#include "model/policy/host_tables.h"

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

Cell accessCell(RuleKind kind) {
    const bool reads = kind == RuleKind::Read || kind == RuleKind::CeilingRead;
    const bool writes = kind == RuleKind::Write || kind == RuleKind::CeilingWrite;
    return {displayText(nameOf(kind)), reads ? Tone::Good : writes ? Tone::Warning : Tone::Bad, true};
}

} // namespace

std::set<std::string> installedTools(const Machine& machine, const std::vector<ToolTable>& tables) {
    std::vector<CensusTool> known;
    try {
        known = loadCensusCatalog(machine).tools;
    } catch (const Error&) { // the Census page says what is wrong with the operator's list
        known.clear();
    }
    std::set<std::string> installed;
    for (const ToolTable& table : tables) {
        const auto tool = std::ranges::find(known, table.tool, &CensusTool::name);
        if (findProgram(machine, tool != known.end() ? tool->program : table.tool))
            installed.insert(table.tool);
    }
    return installed;
}

ToolsModel::ToolsModel(QObject* parent)
    : RowTable({tr("Tool"), tr("Admitted"), tr("Partly"), tr("Refused")}, parent) {}

void ToolsModel::show(const std::vector<ToolTable>& tables, const std::set<std::string>& installed) {
    std::vector<ToolRow> all(1);
    for (const ToolTable& table : tables) {
        all.push_back(
            {table.tool, table.admitted, table.partial, table.refused, installed.contains(table.tool)});
        all.front().admitted += table.admitted;
        all.front().partial += table.partial;
        all.front().refused += table.refused;
    }
    std::stable_partition(all.begin(), all.end(), std::mem_fn(&ToolRow::installed));
    updateRows(std::move(all), &ToolRow::tool);
}

Cell ToolsModel::cell(const ToolRow& row, int column) const {
    switch (column) {
    case Tool:
        if (!row.installed)
            return {.text = displayText(row.tool),
                    .tone = Tone::Muted,
                    .toolTip = tr("%1 is not installed here").arg(displayText(row.tool))};
        return {row.tool.empty() ? tr("All tools") : displayText(row.tool)};
    case Admitted:
        return countCell(row.admitted, Tone::Good);
    case Partial:
        return countCell(row.partial, Tone::Warning);
    default:
        return countCell(row.refused, Tone::Bad);
    }
}

PathsModel::PathsModel(QObject* parent)
    : RowTable({tr("Tool"), tr("Path"), tr("When measured"), tr("Verdict"), tr("Why")}, parent) {}

void PathsModel::show(const ToolTables& tables, const std::string& tool) {
    std::vector<ToolPath> shown;
    for (const ToolTable& table : *tables)
        if (tool.empty() || table.tool == tool)
            for (const PathRow& path : table.rows)
                shown.push_back({{tables, &table}, &path});
    updateRows(std::move(shown),
               [](const ToolPath& entry) { return std::tie(entry.table->tool, entry.row->path); });
}

Cell PathsModel::cell(const ToolPath& entry, int column) const {
    const PathRow& path = *entry.row;
    switch (column) {
    case Tool:
        return {displayText(entry.table->tool)};
    case Path:
        return {displayCensusPath(path.path)};
    case Observed: {
        const std::vector<std::string>& readable = path.outcomes.of(CensusMode::Readable);
        return {.text = displayText(
                    outcomeWords(readable.empty() ? path.outcomes.of(CensusMode::Refused) : readable)),
                .tone = Tone::Muted,
                .prose = true,
                .toolTip = observationText(path)};
    }
    case Verdict:
        return verdictCell(path.decision.reason);
    default: {
        Cell reason = reasonCell(path.decision.reason);
        reason.toolTip = displayText(path.decision.message);
        if (!path.relocatedBy.empty())
            reason.text += tr("; a run moves it");
        return reason;
    }
    }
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

RulesModel::RulesModel(QObject* parent)
    : RowTable({tr("Access"), tr("Path"), tr("Source"), tr("On this machine"), tr("Tools"), tr("Why")},
               parent) {}

void RulesModel::show(PolicyViewPtr policy) {
    std::vector<const Rule*> shown;
    for (const Rule& rule : policy->rules())
        if (rule.kind != RuleKind::Remark)
            shown.push_back(&rule);
    std::stable_partition(shown.begin(), shown.end(), std::mem_fn(&Rule::admits));
    const PolicyViewPtr earlier = std::exchange(policy_, std::move(policy)); // the old rows point into it
    updateRows(std::move(shown), &Rule::path);
}

Cell RulesModel::cell(const Rule* const& rule, int column) const {
    switch (column) {
    case Access:
        if (rule->writes == PresetWrites::ToLayer)
            return {displayText(accessWords(*rule)), Tone::Good, true};
        return accessCell(rule->kind);
    case Path:
        return {displayPath(policy_->machine(), rule->path)};
    case Source:
        return {displayPath(policy_->machine(), rule->source) +
                (rule->line > 0 ? QStringLiteral(":%1").arg(rule->line) : QString())};
    case State:
        return {displayText(wordsFor(rule->state)), !rule->inForce()                    ? Tone::Warning
                                                    : rule->state == RuleState::Missing ? Tone::Muted
                                                                                        : Tone::Plain};
    case Tools:
        return proseCell(displayText(joinText(rule->tools, ", ")));
    default:
        return proseCell(displayText(rule->inForce() ? rule->note : rule->whyIgnored));
    }
}

EntriesModel::EntriesModel(QObject* parent) : RowTable({tr("Access"), tr("Path"), tr("Kept")}, parent) {}

void EntriesModel::show(const Policy& policy) {
    std::vector<EntryRow> shown;
    for (const Layer& layer : policy.inputs().layers) {
        const QString scope = scopeOfSource(policy, layer.source);
        for (const LayerEntry& entry : layer.allEntries())
            shown.push_back({entry, layer.source, displayPath(policy.machine(), layer.source), scope});
    }
    updateRows(std::move(shown), &EntryRow::entry);
}

Cell EntriesModel::cell(const EntryRow& row, int column) const {
    const RootList list = row.entry.list;
    if (column == Access && row.entry.namesHost())
        return hostAccessCell(list == RootList::AllowHost ? HostRule::Kind::Allow : HostRule::Kind::Deny);
    if (column == Access && !decidesPaths(list))
        return {displayText(kindOf(list).label),
                kindOf(list).effect == EntryKind::Effect::Opens ? Tone::Good : Tone::Muted, true};
    if (column == Access)
        return accessCell(list == RootList::Read    ? RuleKind::Read
                          : list == RootList::Write ? RuleKind::Write
                                                    : RuleKind::Deny);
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
