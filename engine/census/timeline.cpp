#include "engine/census/timeline.h"

#include <algorithm>
#include <map>

namespace grantscope {
namespace {

using ModeSet = unsigned;

ModeSet modeSetOf(const ToolSummary& tool) {
    ModeSet modes = 0;
    for (const CensusRecord* record : tool.records)
        if (record != nullptr)
            modes |= 1U << static_cast<unsigned>(record->mode);
    return modes;
}

// The last that has all of these modes, so that a census without the policy mode hides no new host.
std::optional<std::size_t> lastWithModes(const std::vector<ModeSet>& earlier, ModeSet modes) {
    for (const bool all : {true, false})
        for (std::size_t column = earlier.size(); column-- > 0;)
            if (const ModeSet shared = earlier[column] & modes; all ? shared == modes : shared != 0)
                return column;
    return std::nullopt;
}

void fillTimelineCell(const CensusDiff& diff, std::string_view name, TimelineCell& cell) {
    const ToolDiff& tool = *std::ranges::find(diff.tools, name, &ToolDiff::name);
    cell.risk = tool.risk;
    cell.changes = static_cast<std::size_t>(std::ranges::count(diff.changes, &tool, &CensusChange::tool));
    cell.story = storyOf(tool);
    for (const CensusMode mode : censusModes) {
        const auto recordIn = [&](const CensusReport& report) {
            const auto found = std::ranges::find_if(report.records, [&](const CensusRecord& record) {
                return record.tool == name && record.mode == mode;
            });
            return found != report.records.end() ? &*found : nullptr;
        };
        const CensusRecord* before = recordIn(*diff.before);
        if (const CensusRecord* after = recordIn(*diff.after);
            after != nullptr && (before == nullptr || (after->wholeHome && !before->wholeHome) ||
                                 (after->behaviour && !before->behaviour)))
            cell.whollyCompared = false;
    }
}

// Less is more urgent.
std::pair<CensusRisk, std::size_t> urgencyOf(const ToolTimeline& row) {
    std::pair<CensusRisk, std::size_t> most{CensusRisk::None, 0};
    for (std::size_t column = 0; column < row.cells.size(); ++column)
        most = std::min(most, {row.cells[column].risk, row.cells.size() - column});
    return most;
}

} // namespace

std::vector<ToolTimeline> censusTimeline(const PolicyView& policy,
                                         const std::vector<const CensusReport*>& reports) {
    using State = TimelineCell::State;
    std::map<std::string_view, std::vector<TimelineCell>> cells;
    std::map<std::string_view, std::vector<ModeSet>> measured;
    for (std::size_t column = 0; column < reports.size(); ++column) {
        std::map<std::size_t, CensusDiff> diffs; // by the earlier census
        for (const ToolSummary& tool : summarizeTools(*reports[column])) {
            TimelineCell& cell = cells.try_emplace(tool.name, reports.size()).first->second[column];
            cell.state = State::NotInstalled;
            if (tool.anyRecord() == nullptr)
                continue;
            std::vector<ModeSet>& modes = measured.try_emplace(tool.name, reports.size()).first->second;
            const std::optional<std::size_t> earlier = lastWithModes(modes, modeSetOf(tool));
            modes[column] = modeSetOf(tool);
            cell = {.state = earlier ? State::Compared : State::First,
                    .earlier = earlier.value_or(0),
                    .version = tool.anyRecord()->version};
            if (!earlier)
                continue;
            if (!diffs.contains(*earlier))
                diffs.emplace(*earlier, diffReports(policy, *reports[*earlier], *reports[column]));
            fillTimelineCell(diffs.at(*earlier), tool.name, cell);
        }
    }
    std::vector<ToolTimeline> rows;
    for (auto& [tool, row] : cells)
        if (measured.contains(tool))
            rows.push_back({std::string(tool), std::move(row)});
    std::ranges::stable_sort(rows, {}, urgencyOf);
    return rows;
}

} // namespace grantscope
