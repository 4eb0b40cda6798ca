#include "engine/review/policy_diff.h"

#include "engine/base/paths.h"
#include "engine/review/team_policy.h"

#include <algorithm>
#include <set>

namespace grantscope {
namespace {

// Access can change only at a boundary of one of the two policies, so those paths are all that is compared.
std::vector<std::string> boundariesOfBoth(const PolicyView& before, const PolicyView& after) {
    std::vector<std::string> paths = before.boundaries();
    std::ranges::move(after.boundaries(), std::back_inserter(paths));
    std::ranges::sort(paths, comesBeforeInTree);
    paths.erase(std::unique(paths.begin(), paths.end()), paths.end());
    return paths;
}

std::vector<PathChange> comparePaths(const PolicyView& before, const PolicyView& after) {
    struct Enclosing {
        std::string path;
        std::pair<Reach, Reach> reach{Reach::None, Reach::None};
        std::optional<std::size_t> change;
    };
    std::vector<PathChange> changes;
    std::vector<Enclosing> above{{"/"}};
    for (const std::string& path : boundariesOfBoth(before, after)) {
        while (!isWithin(path, above.back().path))
            above.pop_back();
        const Enclosing& outer = above.back();
        const std::pair reach(before.reachAt(path), after.reachAt(path));
        if (reach == outer.reach)
            continue;
        if (outer.change && reach.second != outer.reach.second)
            changes[*outer.change].except.push_back(path);
        above.push_back({path, reach});
        if (reach.first == reach.second)
            continue;
        above.back().change = changes.size();
        const bool aboutWriting = std::min(reach.first, reach.second) == Reach::Read ||
                                  after.judgeReal(path, Access::Write).admitted();
        changes.push_back({path, reach.first, reach.second, fileKind(path) != FileKind::Absent,
                           after.decide(path, aboutWriting ? Access::Write : Access::Read).message});
    }
    return changes;
}

std::vector<ToolChange> compareTools(const PolicyView& before, const PolicyView& after,
                                     const CensusReport& census) {
    std::vector<ToolChange> changes;
    for (const ToolTable& table : buildPathTable(before, census))
        for (const PathRow& row : table.rows)
            if (const Verdict now = after.judge(row.absolute, Access::Read).verdict();
                now != row.decision.verdict)
                changes.push_back({table.tool, row.path, row.decision.verdict, now});
    return changes;
}

} // namespace

PolicyDiff diffPolicies(const PolicyView& before, const PolicyView& after, const CensusReport& census) {
    return {comparePaths(before, after), compareTools(before, after, census),
            compareHosts(before.hosts(), after.hosts())};
}

} // namespace grantscope
