#include "engine/review/policy_diff.h"

#include "engine/base/paths.h"
#include "engine/base/text.h"
#include "engine/policy/files/team_policy.h"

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

std::set<std::string> deniedPatterns(const PolicyView& policy) {
    std::set<std::string> patterns;
    for (const Rule& rule : policy.rules())
        if (rule.denies() && rule.inForce() && rule.matchOf.empty() &&
            rule.real.find('*') != std::string::npos)
            patterns.insert(rule.real);
    return patterns;
}

// Made-up paths that match. A leading `**` is also tried in each directory where access changes.
std::vector<std::string> samplesOf(const std::string& pattern, const PolicyView& policy) {
    const PatternParts parts = splitPattern(pattern);
    const std::string base = tidyPath(parts.base);
    std::vector<std::string> starts{base};
    if (parts.pattern.starts_with("**"))
        for (const std::string& boundary : policy.boundaries())
            if (isWithin(boundary, base) && fileKind(boundary) == FileKind::Directory)
                starts.push_back(boundary);
    std::vector<std::string> samples;
    for (const std::string& start : starts)
        for (const char* directories : {"", "any-name/any-name/"})
            samples.push_back(joinPath(
                start, replaceEvery(replaceEvery(parts.pattern, "**/", directories), "*", "any-name")));
    return samples;
}

// A pattern that matches nothing today makes no boundary, as `**/.env` in a fresh checkout. Yet it decides
// what happens to tomorrow's file.
std::vector<PathChange> comparePatterns(const PolicyView& before, const PolicyView& after) {
    const std::set<std::string> old = deniedPatterns(before);
    std::vector<std::string> inJustOne;
    std::ranges::set_symmetric_difference(old, deniedPatterns(after), std::back_inserter(inJustOne));
    std::vector<PathChange> changes;
    for (const std::string& pattern : inJustOne) {
        const bool dropped = old.contains(pattern);
        const PolicyView& with = dropped ? before : after;
        const PolicyView& without = dropped ? after : before;
        const bool matchesNow = std::ranges::any_of(with.rules(), [&pattern](const Rule& rule) {
            return rule.real == pattern && rule.state == RuleState::Active;
        });
        for (const std::string& sample : samplesOf(pattern, with)) {
            if (with.reachAt(sample) >= without.reachAt(sample))
                continue;
            changes.push_back({pattern, before.reachAt(sample), after.reachAt(sample), matchesNow,
                               dropped ? "What comes to match this pattern is no longer denied."
                                       : "What comes to match this pattern is denied."});
            break;
        }
    }
    return changes;
}

// Only our own policies have terms.
std::vector<TermChange> compareTerms(const Inspected& before, const Inspected& after) {
    const std::optional<std::set<PolicyTerm>> former = before.terms();
    const std::optional<std::set<PolicyTerm>> fresh = after.terms();
    if (!former || !fresh)
        return {};
    std::vector<PolicyTerm> inJustOne;
    std::ranges::set_symmetric_difference(*former, *fresh, std::back_inserter(inJustOne));
    std::vector<TermChange> changes;
    changes.reserve(inJustOne.size());
    for (const PolicyTerm& term : inJustOne)
        changes.push_back({term, fresh->contains(term)});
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

PolicyDiff diffPolicies(const Inspected& before, const Inspected& after, const CensusReport& census) {
    const PolicyViewPtr from = before.view();
    const PolicyViewPtr to = after.view();
    std::vector<PathChange> paths = comparePaths(*from, *to);
    std::ranges::move(comparePatterns(*from, *to), std::back_inserter(paths));
    return {std::move(paths), compareTools(*from, *to, census), compareHosts(from->hosts(), to->hosts()),
            compareTerms(before, after)};
}

} // namespace grantscope
