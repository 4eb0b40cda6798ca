#pragma once

#include "engine/policy/rules/rule_tree.h"

#include "engine/base/machine.h"

// A wall without masks can only add rights. A read-only directory is therefore split around a denial. The
// workspace cannot be, since a build must add files to it, so nothing in there can be refused.
namespace grantscope {

/// Takes out of force the protections of a repository that lie in a directory which is writable whole.
/// Gives whether there were any; the tree must then be made again.
bool dropProtectionsThatNeedMasks(const RuleTree& tree, std::vector<Rule>& rules);

/// A sentence for every other refusal in such a directory. Each stops the run.
std::vector<std::string> obstaclesWithoutMasks(const Machine& machine, const RuleTree& tree);

} // namespace grantscope
