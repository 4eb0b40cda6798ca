#include "engine/policy/rules/pattern_scan.h"

#include "engine/base/paths.h"
#include "engine/base/tree_walk.h"
#include "engine/policy/rules/rule_tree.h"

#include <fmt/format.h>

#include <algorithm>

namespace grantscope {
namespace {

// Without denials and restrict files: if they shortened the search, adding one could uncover a match's
// target.
std::vector<Rule> rootsAlone(const RuleList& list) {
    std::vector<Rule> roots;
    for (const std::vector<Rule>* rules : {&list.rules, &list.shelved})
        std::ranges::copy_if(*rules, std::back_inserter(roots), &Rule::admits);
    return roots;
}

class PatternScan {
public:
    PatternScan(const PolicyInputs& inputs, RuleList& list)
        : inputs_(inputs), list_(list), roots_(rootsAlone(list)),
          admitted_(roots_, {}, inputs.machine.realHome(), inputs.platform) {}

    /// A pattern, by its place in the list, and how far the way to some directory has matched it.
    struct Search {
        std::size_t rule;
        const PathPattern* pattern;
        PathPattern::Progress progress;
    };

    // False once a limit is passed.
    bool scan(const std::string& base, std::vector<Search> searches) {
        walk_.walk(
            base, Directory{base, std::move(searches)},
            [this](const TreeEntry& entry, const Directory& directory) {
                std::optional<Directory> deeper = visit(directory, entry);
                if (walk_.namesSeen() > patternNameLimit || matches_ > patternMatchLimit)
                    giveUp(entry.directory, directory);
                return deeper;
            },
            [this](const Gap& gap, const Directory& directory) { return entriesBehind(gap, directory); });
        return !walk_.stopped();
    }

private:
    struct Directory {
        std::string real;
        std::vector<Search> searches;
    };

    DirectoryEntries entriesBehind(const Gap& gap, const Directory& directory) {
        if (admitted_.judge(directory.real, Access::Read).admitted()) {
            errno = gap.cause;
            list_.noteBlindSpot(directory.real, list_.rules[directory.searches.front().rule]);
            return {};
        }
        // A run gets nothing of it but the ways to roots, whose names we know.
        DirectoryEntries ways;
        if (const RuleNode& node = admitted_.nearest(directory.real); node.path == directory.real)
            for (const auto& [name, child] : node.children)
                ways.push_back({name, fileKind(child.path)});
        return ways;
    }

    std::optional<Directory> visit(const Directory& directory, const TreeEntry& entry) {
        const bool mayHoldMore = entry.kind != FileKind::Regular && entry.kind != FileKind::Other;
        std::string real = mayHoldMore ? joinPath(directory.real, entry.name) : std::string();
        const bool searchedWhole = mayHoldMore && entry.kind != FileKind::Link && isWorthSearching(real);
        std::vector<Search> deeper;
        for (const Search& search : directory.searches) {
            const PathPattern::Progress progress =
                searchedWhole ? search.pattern->after(search.progress, entry.name)
                              : search.pattern->afterNamed(search.progress, entry.name);
            if (search.pattern->isMatch(progress))
                addMatch(search.rule, entry.path());
            else if (progress != 0 && mayHoldMore)
                deeper.push_back({search.rule, search.pattern, progress});
        }
        if (deeper.empty())
            return std::nullopt;
        return Directory{entry.kind == FileKind::Link ? realPath(real) : std::move(real), std::move(deeper)};
    }

    bool isWorthSearching(const std::string& real) const {
        const RuleNode& node = admitted_.nearest(real);
        if (node.standing.isPrivate)
            return node.path == real && !node.children.empty();
        return real != "/sys" && admitted_.judge(real, Access::Read).verdict() != Verdict::Refused;
    }

    void addMatch(std::size_t position, std::string path) {
        ++matches_;
        Rule& pattern = list_.rules[position];
        pattern.state = RuleState::Active;
        list_.addSparingWhatRunsNeed({.kind = RuleKind::Deny,
                                      .reason = Reason::Denied,
                                      .path = std::move(path),
                                      .source = pattern.source,
                                      .note = pattern.note,
                                      .matchOf = pattern.path},
                                     inputs_.workspace, false);
    }

    void giveUp(const std::string& path, const Directory& directory) {
        const Machine& machine = inputs_.machine;
        const Rule& rule = list_.rules[directory.searches.front().rule];
        list_.obstacles.push_back(fmt::format("the search for {} ({}) passed its limit of {} in {}; narrow "
                                              "the pattern, or deny that directory whole "
                                              "in its place",
                                              machine.abbreviate(rule.path), machine.abbreviate(rule.source),
                                              matches_ > patternMatchLimit
                                                  ? fmt::format("{} matches", patternMatchLimit)
                                                  : fmt::format("{} names", patternNameLimit),
                                              machine.abbreviate(path)));
        walk_.stop();
    }

    const PolicyInputs& inputs_;
    RuleList& list_;
    std::vector<Rule> roots_;
    RuleTree admitted_;
    TreeWalk walk_;
    std::size_t matches_ = 0;
};

} // namespace

void addPatternMatches(const PolicyInputs& inputs, RuleList& list) {
    // Patterns that start at one directory share one walk.
    std::map<std::string, std::vector<PatternScan::Search>> searches;
    for (std::size_t position = 0; position < list.rules.size(); ++position)
        if (const Rule& rule = list.rules[position]; rule.isPattern())
            searches[rule.patternBase()].push_back({position, rule.pattern.get(), rule.pattern->start()});
    if (searches.empty())
        return;
    PatternScan scan(inputs, list);
    for (auto& [base, shared] : searches)
        if (!scan.scan(base, std::move(shared)))
            return;
}

} // namespace grantscope
