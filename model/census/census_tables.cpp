#include "model/census/census_tables.h"

#include "engine/census/last_census.h"
#include "engine/census/words.h"
#include "model/common/text.h"

namespace grantscope {
namespace {

Tone toneOfDependence(Dependence dependence) {
    switch (dependence) {
    case Dependence::Independent:
    case Dependence::Unmeasured:
        return Tone::Muted;
    case Dependence::Dependent:
        return Tone::Warning;
    case Dependence::Inconclusive:
        return Tone::Info;
    }
    return {};
}

Tone toneOfResult(CensusResult result) {
    switch (result) {
    case CensusResult::NotRun:
    case CensusResult::Unavailable:
        return Tone::Muted;
    case CensusResult::Pass:
        return Tone::Good;
    case CensusResult::Fail:
        return Tone::Bad;
    case CensusResult::TimeOut:
        return Tone::Warning;
    }
    return {};
}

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
        return proseCell(displayText(wordsFor(dependence)), toneOfDependence(dependence));
    }
    const CensusMode mode = censusModes.at(static_cast<std::size_t>(column - FirstMode));
    Cell result = censusResultCell(tool.result(mode));
    if (tool.records.of(mode) != nullptr)
        result.toolTip = displayText(resultText(tool.records.of(mode)));
    return result;
}

CensusPathsModel::CensusPathsModel(QObject* parent)
    : RowTable(headingsAroundModes(tr("Path"), tr("The policy")), parent) {}

Cell CensusPathsModel::cell(const PathRow& path, int column) const {
    if (column == Path)
        return {displayCensusPath(path.path),
                path.decision.reason == Reason::Credential ? Tone::Bad : Tone::Plain};
    if (column != Verdict)
        return censusOutcomesCell(path.outcomes.at(static_cast<std::size_t>(column - FirstMode)));
    Cell verdict = verdictCell(path.decision.verdict);
    verdict.toolTip = displayText(path.decision.message);
    return verdict;
}

Cell censusResultCell(CensusResult result) {
    const Tone tone = toneOfResult(result);
    return {result == CensusResult::Unavailable ? QStringLiteral("–") : displayText(nameOf(result)), tone,
            tone != Tone::Muted};
}

Cell censusOutcomesCell(const std::vector<std::string>& outcomes) {
    if (outcomes.empty())
        return proseCell(QStringLiteral("–"));
    Cell cell = proseCell(displayText(outcomeWords(outcomes)), Tone::Plain);
    cell.toolTip = cell.text + displayText(" (" + outcomeText(outcomes) + ')');
    return cell;
}

} // namespace grantscope
