#pragma once

#include "engine/review/inspected.h"

#include <functional>

// Our policy, another sandbox's and a ceiling, each as the search for a witness sees it. A side only says
// where its verdicts may change; the verdicts themselves come from the function that decides for it.
namespace grantscope {

/// How much a run gets of the host's file, from least to most.
enum class Opening {
    Closed,
    Asks,  ///< nothing, unless the user agrees
    Aside, ///< a write goes to a private layer, or waits to be accepted
    Copy,  ///< a read gets a copy without the secrets
    Open,
};

struct PathAnswer {
    Opening opening = Opening::Closed;
    Ruling ruling;
    bool showsWay = false; ///< a refused directory that can still be listed in part
};

struct SidePattern {
    std::string base; ///< real
    /// Null if it is too intricate. For a pattern with `?`, `[…]` or `{…}`, this matches only some of its
    /// paths.
    std::shared_ptr<const PathPattern> shape;
    const Rule* rule = nullptr;
    bool opens = false;
    Glob written; ///< of another sandbox's, which alone can be more than its shape
    bool isExact = true;
};

struct PathSide {
    std::function<PathAnswer(const std::string& realPath, Access)> answer;
    std::vector<std::string> boundaries;
    std::vector<SidePattern> patterns;
    /// Only for our own rules, in which nothing reopens what a pattern covers, or anything beneath it.
    const RuleTree* tree = nullptr;
};

/// The side points into the policy, and keeps it alive.
PathSide sideOf(PolicyPtr policy);
PathSide sideOf(const Inspected& subject);

/// The boundaries and patterns of a tree, with no `answer` yet.
PathSide outlineOf(const RuleTree& tree);

} // namespace grantscope
