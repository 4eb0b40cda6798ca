#include "model/census/census_tables.h"

#include "engine/census/last_census.h"
#include "engine/census/tool_behaviour.h"
#include "engine/census/words.h"
#include "model/common/text.h"

namespace grantscope {
namespace {

QStringList headingsAroundModes(const QString& first, const QString& last) {
    QStringList headings{first};
    for (const CensusMode mode : censusModes)
        headings << displaySentence(wordsFor(mode));
    return headings << last;
}

} // namespace

CensusOverview CensusOverview::of(ReportPtr report, const PolicyView* policy) {
    CensusOverview overview{.tools = summarizeTools(*report), .modes = modesOf(*report)};
    if (policy != nullptr)
        overview.credentialReaders = grantscope::credentialReaders(*policy, *report);
    for (const ToolSummary& tool : overview.tools)
        for (const CensusPath& host : behaviourOf(tool).hosts)
            overview.hostTriers.push_back(std::string(tool.name) + " (" + host.path + ')');
    overview.report = std::move(report);
    std::ranges::stable_sort(overview.tools, {}, [](const ToolSummary& tool) {
        return std::tuple(tool.dependence() != Dependence::Dependent, !tool.brokenByPolicy(),
                          tool.dependence() != Dependence::Inconclusive, tool.unavailable);
    });
    return overview;
}

CensusMatrixModel::CensusMatrixModel(QObject* parent)
    : RowTable(headingsAroundModes(tr("Tool"), tr("Finding")), parent) {}

void CensusMatrixModel::show(const CensusOverview& overview) {
    const ReportPtr earlier = std::exchange(report_, overview.report); // the old rows point into it
    setRows(overview.tools);
}

Cell CensusMatrixModel::cell(const ToolSummary& tool, int column) const {
    if (column == Tool)
        return {displayText(tool.name), tool.unavailable ? Tone::Muted : Tone::Plain};
    if (column == Finding) {
        const Dependence dependence = tool.dependence();
        if (tool.unavailable)
            return proseCell(tr("not installed"));
        if (tool.brokenByPolicy())
            return proseCell(tr("fails under the policy"), Tone::Bad);
        return proseCell(displayText(wordsFor(dependence)),
                         dependence == Dependence::Dependent ? Tone::Info : Tone::Muted);
    }
    const CensusMode mode = censusModes.at(static_cast<std::size_t>(column - FirstMode));
    const CensusResult result = tool.result(mode);
    if (tool.records.of(mode) == nullptr)
        return {tool.unavailable ? QStringLiteral("–") : displayText(nameOf(result)), Tone::Muted};
    // To fail without its settings is a fact about a tool. Only a failure under the policy needs attention.
    return {.text = displayText(nameOf(result)),
            .tone = result == CensusResult::Pass                          ? Tone::Muted
                    : mode == CensusMode::Policy && tool.brokenByPolicy() ? Tone::Bad
                                                                          : Tone::Plain,
            .toolTip = displayText(resultText(tool.records.of(mode)))};
}

std::vector<CensusPathRow> CensusPathRow::allOf(const PolicyView& policy, const ToolSummary& tool) {
    std::vector<CensusPathRow> rows;
    for (PathRow& path : buildToolTable(policy, tool).rows) {
        std::vector<std::pair<CensusMode, std::string>> outcomes;
        bool read = false;
        for (const CensusRecord* record : tool.records) {
            if (record == nullptr)
                continue;
            const CensusPath* entry = findCensusPath(record->paths, path.path);
            outcomes.emplace_back(record->mode, entry != nullptr ? outcomeWords(entry->words) : "");
            read = read || (entry != nullptr && record->read(*entry));
        }
        const bool credential = path.decision.reason == Reason::Credential;
        rows.push_back({path.path, std::move(path.absolute), std::move(path.decision),
                        useTextOf(tool, path.path), textOverModes(outcomes, outcomes.size()),
                        read && credential});
    }
    std::ranges::stable_sort(rows, std::greater(), &CensusPathRow::readsCredential);
    return rows;
}

CensusPathsModel::CensusPathsModel(QObject* parent)
    : RowTable({tr("Path"), tr("Use"), tr("The policy"), tr("Outcome")}, parent) {}

Cell CensusPathsModel::cell(const CensusPathRow& path, int column) const {
    if (column == Path)
        return {path.path == "$HOME" ? QStringLiteral("~") : displayCensusPath(path.path),
                path.readsCredential ? Tone::Bad : Tone::Plain};
    if (column != Verdict)
        return proseCell(displayText(column == Use ? path.use : path.outcomes),
                         column == Use ? Tone::Plain : Tone::Muted);
    Cell verdict = verdictCell(path.decision.reason);
    verdict.toolTip = displayText(path.decision.message);
    return verdict;
}

} // namespace grantscope
