#include "engine/review/ceiling/path_search.h"

#include "engine/base/paths.h"
#include "engine/review/ceiling/path_witnesses.h"

#include <algorithm>
#include <fmt/format.h>
#include <set>

namespace grantscope {
namespace {

constexpr std::size_t examplesOfOnePattern = 4096;
/// The search gives up after this many paths, and so many more for each boundary and pattern.
constexpr std::size_t pathsTriedAtLeast = 200'000;
constexpr std::size_t pathsTriedPerRule = 100;
/// For so many offending patterns every rule that opens a match is sought, and for the rest just the first.
constexpr std::size_t patternsFollowedUp = 16;

// Three of a character that is in no pattern, and that make no part of a boundary.
std::string fillerFor(const PathSide& subject, const PathSide& bound) {
    std::string patterns;
    std::string names;
    for (const PathSide* side : {&subject, &bound}) {
        for (const SidePattern& pattern : side->patterns)
            patterns += pattern.written.pattern + (pattern.shape ? pattern.shape->text() : "");
        for (const std::string& boundary : side->boundaries)
            names += boundary;
    }
    constexpr std::string_view plain = "_+=@%";
    for (std::size_t number = 0;; ++number) {
        // After the plain ones come the three-byte characters from U+5000, in UTF-8.
        const auto sixBits = [number](unsigned shift) {
            return static_cast<char>(0x80U | ((number >> shift) & 0x3FU));
        };
        const std::string character =
            number < plain.size()
                ? std::string(1, plain[number])
                : std::string{static_cast<char>(0xE5U + (number >> 12U)), sixBits(6), sixBits(0)};
        if (std::string filler = fmt::format("{0}{0}{0}", character);
            patterns.find(character) == std::string::npos && names.find(filler) == std::string::npos)
            return filler;
    }
}

class PathSearch {
public:
    PathSearch(const PathSide& subject, const PathSide& bound, SourceLines& lines)
        : subject_(subject), bound_(bound), lines_(lines), filler_(fillerFor(subject, bound)),
          witnesses_(subject, bound, filler_) {
        std::vector<Glob> picky;
        for (const PathSide* side : {&subject, &bound}) {
            for (const std::string& boundary : side->boundaries)
                nodeAt(boundary);
            for (const SidePattern& pattern : side->patterns) {
                nodeAt(pattern.base);
                depth_ = std::max(depth_, pattern.shape ? pattern.shape->longestRunOfStars() + 1 : 0);
                if (makesExcess(*side, pattern)) {
                    sought_.push_back(&pattern);
                    skipsClosedNodes_ = skipsClosedNodes_ && !pattern.opens;
                } else if (!pattern.isExact) {
                    picky_.push_back(&pattern);
                    picky.push_back({inLowerCase(pattern.base), inLowerCase(pattern.written.pattern),
                                     pattern.written.syntax});
                    skipsClosedNodes_ = false;
                }
                if (!makesExcess(*side, pattern))
                    cancelling_.insert(spellingOf(pattern));
            }
        }
        pickyGlobs_ = GlobSet(std::move(picky));
        triesLeft_ = pathsTriedAtLeast + pathsTriedPerRule * (nodes_.size() + sought_.size());
    }

    Excess run() {
        tryBoundaries();
        std::size_t offending = 0;
        for (const SidePattern* pattern : sought_)
            if (tryPattern(*pattern, offending < patternsFollowedUp))
                ++offending;
        doubtOverlaps();
        if (triesLeft_ == 0)
            excess_.doubt({}, "The patterns are too many to compare with each other; merge some.");
        excess_.witnesses = witnesses_.chosen(lines_);
        return std::move(excess_);
    }

private:
    struct Node {
        std::string path;
        std::map<std::string, std::size_t, std::less<>> children;
        bool isOpen = false; ///< the subject opens names beneath it, which the bound's literal rules allow
        std::vector<std::pair<std::string_view, std::size_t>>
            waysToOpen; ///< the children that lead to such nodes
    };
    using Spelling = std::tuple<std::string_view, std::string_view, bool>;

    // The other patterns can only take a witness away.
    bool makesExcess(const PathSide& side, const SidePattern& pattern) const {
        return pattern.opens == (&side == &subject_);
    }

    static Spelling spellingOf(const SidePattern& pattern) {
        const bool isOurs = pattern.written.pattern.empty() && pattern.shape;
        return {pattern.base, isOurs ? pattern.shape->text() : pattern.written.pattern, pattern.opens};
    }

    // Two versions of one file mostly have the same patterns, and those need not be understood.
    bool isOnBothSides(const SidePattern& pattern) const { return cancelling_.contains(spellingOf(pattern)); }

    std::size_t nodeAt(const std::string& path) {
        std::size_t at = 0;
        for (const std::string_view name : pathComponents(path)) {
            const std::size_t child = nodes_[at].children.emplace(name, nodes_.size()).first->second;
            if (child == nodes_.size())
                nodes_.push_back({joinPath(nodes_[at].path, name)});
            at = child;
        }
        return at;
    }

    void doubtPattern(const SidePattern& pattern, std::string_view why) {
        const std::string text = joinPath(pattern.base, std::get<1>(spellingOf(pattern)));
        excess_.doubt(lines_.placeOf(*pattern.rule), fmt::format("The pattern {} {}.", text, why));
    }

    // A `?` or `[…]` that matches the filler need not match the other names for which that stands.
    void doubtPickyMatches(const std::string& path) {
        for (std::string step = path; step.find(filler_) != std::string::npos; step = parentPath(step))
            for (const std::size_t index : pickyGlobs_.matching(inLowerCase(step)))
                doubtPattern(*picky_[index],
                             "matches some names at the limit, and perhaps not all; write it with * alone");
    }

    PathWitnesses::Outcome tryPath(const std::string& path, bool mayDoubt) {
        triesLeft_ -= triesLeft_ > 0 ? 1 : 0;
        const PathWitnesses::Outcome outcome = witnesses_.offer(path);
        if (outcome.isPlanted)
            excess_.doubt(
                {}, fmt::format("A link on the way to {} has the name with which the check stands in for "
                                "others; remove it.",
                                path));
        if (mayDoubt && !picky_.empty() && outcome.isLimited && !outcome.exceeds)
            doubtPickyMatches(path);
        return outcome;
    }

    // Another sandbox's pattern may cover a file alone, and not what lies in a directory of that name.
    PathWitnesses::Outcome tryWithWhatIsBeneath(std::string path, bool mayDoubt) {
        PathWitnesses::Outcome outcome = tryPath(path, mayDoubt);
        const bool isLoose = (subject_.tree == nullptr && !subject_.patterns.empty()) ||
                             (bound_.tree == nullptr && !bound_.patterns.empty());
        for (std::size_t deeper = 0; isLoose && !outcome.exceeds && deeper < depth_; ++deeper) {
            const bool opens = outcome.opens;
            outcome = tryPath(path = joinPath(path, filler_), mayDoubt);
            outcome.opens = outcome.opens || opens;
        }
        return outcome;
    }

    void tryBoundaries() {
        for (Node& node : nodes_) {
            tryPath(node.path, false);
            const PathWitnesses::Outcome beneath = tryWithWhatIsBeneath(joinPath(node.path, filler_), true);
            node.isOpen = !skipsClosedNodes_ || (beneath.opens && !beneath.readExceeds);
        }
        // A node was made after its parent, so this goes from the leaves up.
        for (auto node = nodes_.rbegin(); node != nodes_.rend(); ++node)
            for (const auto& [name, child] : node->children)
                if (nodes_[child].isOpen || !nodes_[child].waysToOpen.empty())
                    node->waysToOpen.emplace_back(name, child);
    }

    std::vector<std::string> examplesOf(const SidePattern& pattern, const std::string& directory,
                                        PathPattern::Progress progress) {
        std::optional<std::vector<std::string>> examples =
            pattern.shape->examples(progress, filler_, depth_, examplesOfOnePattern);
        if (!examples) {
            if (!isOnBothSides(pattern))
                doubtPattern(pattern, "has too many `**` to try every way of matching it");
            examples = pattern.shape->examples(progress, filler_, 0, examplesOfOnePattern);
        }
        std::vector<std::string> paths = std::move(examples).value_or(std::vector<std::string>());
        for (std::string& path : paths)
            path = joinPath(directory, path);
        return paths;
    }

    // If the subject's own patterns cover all its matches, no boundary can make a difference.
    bool isCoveredWhole(const SidePattern& pattern) {
        return subject_.tree != nullptr &&
               std::ranges::all_of(examplesOf(pattern, pattern.base, pattern.shape->start()),
                                   [this](const std::string& path) {
                                       return subject_.tree->patternMatching(path) != nullptr;
                                   });
    }

    bool tryPattern(const SidePattern& pattern, bool everywhere) {
        const bool mayDoubt = !isOnBothSides(pattern);
        if (!pattern.isExact && mayDoubt)
            doubtPattern(pattern, "has forms other than * and **, so only some of its matches were tried");
        if (!pattern.shape || isCoveredWhole(pattern))
            return false;
        bool offends = false;
        // Each step keeps its place among the node's children, so that an early witness ends the walk at
        // once.
        struct Step {
            std::size_t node;
            PathPattern::Progress progress;
            std::size_t nextWay = 0;
        };
        std::vector<Step> way;
        const auto enter = [&](std::size_t node, PathPattern::Progress progress) {
            // A match at a boundary was tried with the boundaries.
            if (progress == 0 || pattern.shape->isMatch(progress))
                return;
            way.push_back({node, progress});
            if (nodes_[node].isOpen &&
                std::ranges::any_of(
                    examplesOf(pattern, nodes_[node].path, progress),
                    [&](const std::string& path) { return tryWithWhatIsBeneath(path, mayDoubt).exceeds; }))
                offends = true;
        };
        enter(nodeAt(pattern.base), pattern.shape->start());
        while (!way.empty() && triesLeft_ > 0 && (everywhere || !offends)) {
            Step& step = way.back();
            if (step.nextWay == nodes_[step.node].waysToOpen.size()) {
                way.pop_back();
                continue;
            }
            const auto& [name, child] = nodes_[step.node].waysToOpen[step.nextWay++];
            enter(child, pattern.shape->after(step.progress, name));
        }
        return offends;
    }

    // A name may match both a pattern that opens and one that closes, though neither one's examples do.
    void doubtOverlaps() {
        for (const SidePattern* opening : sought_) {
            const auto overlaps = [&](const SidePattern* closing) {
                return !closing->opens && !isOnBothSides(*closing) &&
                       (isWithin(opening->base, closing->base) || isWithin(closing->base, opening->base));
            };
            if (opening->opens && std::ranges::any_of(sought_, overlaps))
                doubtPattern(
                    *opening,
                    "allows names that a denied pattern may match too; allow a directory in its place");
        }
    }

    const PathSide& subject_;
    const PathSide& bound_;
    SourceLines& lines_;
    const std::string filler_;
    PathWitnesses witnesses_;
    std::vector<Node> nodes_{Node{"/"}};     ///< the boundaries of both sides
    std::vector<const SidePattern*> sought_; ///< the subject's that open, and the bound's that close
    std::set<Spelling> cancelling_;          ///< all the other patterns
    std::vector<const SidePattern*> picky_;  ///< those of the others that have a `?` or the like
    GlobSet pickyGlobs_;
    bool skipsClosedNodes_ = true;
    std::size_t depth_ = 1;
    std::size_t triesLeft_ = 0;
    Excess excess_;
};

} // namespace

Excess searchPaths(const PathSide& subject, const PathSide& bound, SourceLines& lines) {
    return PathSearch(subject, bound, lines).run();
}

} // namespace grantscope
