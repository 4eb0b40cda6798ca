#pragma once

#include "engine/policy/rules/rule_list.h"
#include "engine/policy/rules/rule_tree.h"

namespace grantscope {

/// What runs can write, whether or not this one is read-only, restricted or under the operator's denials.
/// Otherwise a denial could lend trust to something that an earlier run planted.
class WritableGround {
public:
    WritableGround(const Machine& machine, const RuleList& list, bool withLinkedRoots = true);

    bool allows(std::string_view realPath, Access access) const {
        return tree_.judge(realPath, access).admitted();
    }
    /// Whether no run, here or in another project, can have changed the path, or a link on the way to it.
    bool isTrusted(const std::string& absolutePath) const;
    /// Whether a write root lies beneath the path.
    bool liesIn(std::string_view realPath) const;

private:
    const Machine& machine_;
    std::vector<Rule> rules_;
    RuleTree tree_;
};

/// No root may resolve through a link that a run can repoint.
void ignoreRootsBehindWritableLinks(const Machine& machine, const WritableGround& ground, RuleList& list);

/// Where a run may have closed a directory to hide something from us, nothing runs. Any other is closed
/// whole.
void settleBlindSpots(const Machine& machine, const WritableGround& ground, RuleList& list);

/// Whether settleBlindSpots made the rule.
bool closesBlindSpot(const Rule& rule);

} // namespace grantscope
