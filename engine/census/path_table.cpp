#include "engine/census/path_table.h"

#include "engine/base/paths.h"
#include "engine/policy/variables/environment_lists.h"

namespace grantscope {

Reason CensusJudge::reasonFor(std::string_view path) {
    const bool climbs = path.find("/..") != std::string_view::npos;
    if (!climbs && !uniformDirectory_.empty() && isWithin(path, uniformDirectory_))
        return uniformReason_;
    const Reason reason = policy_.judge(policy_.machine().locateForTool(path), Access::Read).reason;
    if (climbs || !path.starts_with("$HOME/"))
        return reason;
    for (std::size_t end = path.find('/'); end != std::string_view::npos; end = path.find('/', end + 1)) {
        const std::string directory = policy_.machine().locateForTool(path.substr(0, end));
        if (fileKind(directory) != FileKind::Absent)
            continue;
        if (!policy_.variesBeneath(realPath(directory))) {
            uniformDirectory_ = path.substr(0, end);
            uniformReason_ = reason;
            break;
        }
    }
    return reason;
}

ToolTable buildToolTable(const PolicyView& policy, const ToolSummary& tool) {
    std::map<std::string_view, ByMode<const CensusPath*>> paths;
    for (const CensusRecord* record : tool.records)
        if (record != nullptr)
            for (const CensusPath& entry : record->paths)
                paths[entry.path].of(record->mode) = &entry;

    ToolTable table{.tool = std::string(tool.name), .dependence = tool.dependence()};
    table.rows.reserve(paths.size());
    for (const auto& [path, entries] : paths) {
        PathRow& row = table.rows.emplace_back();
        row.path = path;
        row.absolute = policy.machine().locateForTool(path);
        for (const CensusMode mode : censusModes)
            if (entries.of(mode) != nullptr)
                row.outcomes.of(mode) = entries.of(mode)->words;
        row.decision = policy.decide(row.absolute, Access::Read);
        if (const CacheRelocation* relocation = relocationOf(policy.machine(), row.absolute))
            row.relocatedBy = relocation->variable;
        const Verdict verdict = row.decision.verdict;
        ++(verdict == Verdict::Admitted  ? table.admitted
           : verdict == Verdict::Partial ? table.partial
                                         : table.refused);
    }
    return table;
}

std::vector<ToolTable> buildPathTable(const PolicyView& policy, const CensusReport& report) {
    std::vector<ToolTable> tables;
    for (const ToolSummary& tool : summarizeTools(report))
        if (tool.anyRecord() != nullptr)
            tables.push_back(buildToolTable(policy, tool));
    return tables;
}

} // namespace grantscope
