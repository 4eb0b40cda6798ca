#include "model/census/timeline_model.h"

#include "engine/base/text.h"
#include "engine/census/history.h"
#include "engine/census/stored.h"
#include "engine/census/words.h"
#include "model/census/census_sources.h"
#include "model/common/text.h"
#include "model/compare/compared_censuses.h"

namespace grantscope {
namespace {

constexpr std::size_t timelineLength = 40;

std::vector<std::string> timelineSources(const Machine& machine) {
    std::vector<std::string> sources;
    for (const KeptCensus& kept : censusHistory(machine))
        sources.push_back(kept.file);
    if (!sources.empty())
        return {sources.rbegin(), sources.rend()};
    // An earlier release kept just these two.
    for (const StoredCensus which : {StoredCensus::Previous, StoredCensus::Latest})
        if (std::string file = storedCensusFile(machine, which); fileKind(file) != FileKind::Absent)
            sources.push_back(std::move(file));
    return sources;
}

QString shortRiskWords(const TimelineCell& cell) {
    switch (cell.risk) {
    case CensusRisk::Credential:
        return QObject::tr("credential");
    case CensusRisk::RefusedPath:
        return QObject::tr("refused path");
    case CensusRisk::NewHost:
    case CensusRisk::NewProgram:
    case CensusRisk::NewFailure:
        return displayText(nameOf(cell.risk));
    case CensusRisk::Ordinary:
    case CensusRisk::None:
        break;
    }
    return displayText(counted(cell.changes, "change"));
}

Cell gridCellOf(const TimelineCell& cell) {
    using State = TimelineCell::State;
    if (cell.state != State::Compared)
        return {cell.state == State::First          ? QObject::tr("first census")
                : cell.state == State::NotInstalled ? QObject::tr("not installed")
                                                    : QStringLiteral("–"),
                Tone::Muted};
    if (cell.changes > 0)
        return {shortRiskWords(cell), cell.risk < CensusRisk::Ordinary ? toneOf(cell.risk) : Tone::Info};
    // Not green: a tool that goes on reading a credential is the same, and no safer for that.
    return {cell.whollyCompared ? QObject::tr("same") : QObject::tr("same in part"), Tone::Muted};
}

} // namespace

CensusTimeline CensusTimeline::load(const PolicyView& policy, const std::vector<ComparedSide>& known,
                                    bool example) {
    const Machine& machine = policy.machine();
    std::vector<std::string> sources = timelineSources(machine);
    CensusTimeline timeline;
    if (sources.empty() && example) {
        sources = {upgradeExampleSources.begin(), upgradeExampleSources.end()};
        timeline.notes << QObject::tr(
            "This is the example. Your own history begins when you measure this machine.");
    }
    if (sources.size() > timelineLength) {
        timeline.notes
            << QObject::tr("These are the last %1 of %2 censuses.").arg(timelineLength).arg(sources.size());
        sources.erase(sources.begin(), sources.end() - timelineLength);
    }
    std::vector<const CensusReport*> reports;
    for (const std::string& source : sources) {
        const auto read = std::ranges::find(known, source, &ComparedSide::source);
        try {
            timeline.censuses.push_back(
                {.source = source, .report = read != known.end() ? read->report : loadCensusSource(source)});
            reports.push_back(timeline.censuses.back().report.get());
        } catch (const Error& error) {
            timeline.notes << QObject::tr("A census is left out: %1").arg(displayText(error.what()));
        }
    }
    timeline.tools = censusTimeline(policy, reports);
    return timeline;
}

void CensusTimelineModel::show(CensusTimeline timeline) {
    beginResetModel();
    timeline_ = std::move(timeline);
    picked_ = -1;
    applyFilter();
    endResetModel();
}

void CensusTimelineModel::setFilter(const QString& text) {
    beginResetModel();
    filter_ = text.trimmed();
    applyFilter();
    endResetModel();
}

void CensusTimelineModel::applyFilter() {
    const auto holds = [this](const QString& text) { return text.contains(filter_, Qt::CaseInsensitive); };
    shown_.clear();
    for (const ToolTimeline& row : timeline_.tools)
        if (holds(displayText(row.tool)) || std::ranges::any_of(row.cells, [&](const TimelineCell& each) {
                return holds(gridCellOf(each).text) || holds(displayText(each.story));
            }))
            shown_.push_back(&row);
}

void CensusTimelineModel::setPicked(int column) {
    picked_ = column;
    if (columnCount() > 0)
        emit headerDataChanged(Qt::Horizontal, 0, columnCount() - 1);
}

const TimelineCell& CensusTimelineModel::cell(const QModelIndex& index) const {
    return tool(index.row()).cells.at(static_cast<std::size_t>(index.column()));
}

QString CensusTimelineModel::dateOf(std::size_t column) const {
    return displayText(censusDateText(*timeline_.censuses.at(column).report));
}

QString CensusTimelineModel::describe(const QModelIndex& index) const {
    using State = TimelineCell::State;
    const TimelineCell& shown = cell(index);
    const QString name = displayText(tool(index.row()).tool);
    if (shown.state == State::NotMeasured || shown.state == State::NotInstalled)
        return (shown.state == State::NotMeasured ? QObject::tr("This census did not measure %1.")
                                                  : QObject::tr("%1 was not installed."))
            .arg(name);
    const std::string& old = tool(index.row()).cells.at(shown.earlier).version;
    const bool upgraded = shown.state == State::Compared && old != shown.version && !old.empty();
    const QString subject =
        shown.version.empty() ? name
        : upgraded ? QStringLiteral("%1 (%2 → %3)").arg(name, displayText(old), displayText(shown.version))
                   : QStringLiteral("%1 (%2)").arg(name, displayText(shown.version));
    if (shown.state == State::First)
        return QObject::tr("%1 was measured for the first time.").arg(subject);
    const QString news = !shown.story.empty() ? displayText(shown.story)
                         : shown.changes > 0  ? displayText(counted(shown.changes, "ordinary change"))
                                              : QObject::tr("no change");
    return QObject::tr("%1, since %2: %3.").arg(subject, dateOf(shown.earlier), news) +
           (shown.whollyCompared ? QString() : QObject::tr(" The earlier census looked at less."));
}

int CensusTimelineModel::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(shown_.size());
}

int CensusTimelineModel::columnCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(timeline_.censuses.size());
}

QVariant CensusTimelineModel::data(const QModelIndex& index, int role) const {
    if (!index.isValid())
        return {};
    if (role == Qt::ToolTipRole)
        return plainToolTip(describe(index));
    return role == Qt::AccessibleTextRole ? describe(index) : gridCellOf(cell(index)).data(role);
}

QVariant CensusTimelineModel::headerData(int section, Qt::Orientation orientation, int role) const {
    const bool ofDate = orientation == Qt::Horizontal;
    if (section < 0 || section >= (ofDate ? columnCount() : rowCount()))
        return {};
    const auto column = static_cast<std::size_t>(section);
    if (ofDate && role == Qt::ToolTipRole)
        return plainToolTip(censusOrigin(*timeline_.censuses.at(column).report).join('\n'));
    if (role != Qt::DisplayRole)
        return {};
    if (!ofDate)
        return displayText(tool(section).tool);
    // The day alone, unless a neighbour shares it: then the time takes the year's place.
    const auto dayOf = [this](std::size_t number) { return dateOf(number).section(' ', 0, 0); };
    const bool shared = (column > 0 && dayOf(column - 1) == dayOf(column)) ||
                        (section + 1 < columnCount() && dayOf(column + 1) == dayOf(column));
    const QString date = shared ? dateOf(column).section('-', 1).section(' ', 0, 1) : dayOf(column);
    return section == picked_ ? "● " + date : date;
}

} // namespace grantscope
