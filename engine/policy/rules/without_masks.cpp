#include "engine/policy/rules/without_masks.h"

#include "engine/base/files.h"
#include "engine/base/paths.h"
#include "engine/policy/explanation.h"

#include <fmt/format.h>

namespace grantscope {
namespace {

bool isWritableWhole(const RuleTree& tree, const RuleNode& node) {
    return !node.split && !node.standing.isPrivate && node.standing.writer != nullptr &&
           tree.judge(node.path, Access::Write).admitted();
}

bool liesInWritableWhole(const RuleTree& tree, std::string path) {
    while (path != "/")
        if (path = parentPath(path); isWritableWhole(tree, tree.nearest(path)))
            return true;
    return false;
}

void findObstacles(const Machine& machine, const RuleTree& tree, const RuleNode& node,
                   const RuleNode* writable, std::vector<std::string>& obstacles) {
    if (writable != nullptr) {
        if (fileKind(node.path) == FileKind::Absent)
            return; // as under namespaces, the run is told that it stays open if it appears
        const Ruling ruling = node.anchor != nullptr ? Ruling{node.anchor->reason, node.anchor}
                                                     : tree.judge(node.path, Access::Write);
        if (ruling.reason == Reason::Secret && node.path.ends_with("/.git/config"))
            return obstacles.push_back(fmt::format(
                "{} {}, and {} cannot hide it, since all of {} is writable; take the secret out first, with "
                "`git remote "
                "set-url`, `git config --unset` or, for actions/checkout, `persist-credentials: false`",
                machine.abbreviate(node.path), ruling.rule->note, tree.wall().title,
                machine.abbreviate(writable->path)));
        if (ruling.reason == Reason::Secret)
            return obstacles.push_back(
                fmt::format("{} {}, and {} cannot hide it, since all of {} is writable; move it out, use "
                            "--read-only, or let runs read it with {}",
                            machine.abbreviate(node.path), ruling.rule->note, tree.wall().title,
                            machine.abbreviate(writable->path), grantFlag(machine, node.path, Access::Read)));
        if (!ruling.admitted())
            return obstacles.push_back(fmt::format(
                "{} cannot keep {} {}, since all of {} is writable; move it out, or use "
                "--read-only or --wall namespaces",
                tree.wall().title, machine.abbreviate(node.path),
                isDenial(ruling.reason) ? "denied" : "read-only", machine.abbreviate(writable->path)));
    } else if (isWritableWhole(tree, node)) {
        writable = &node;
    }
    for (const auto& [name, child] : node.children)
        findObstacles(machine, tree, child, writable, obstacles);
}

} // namespace

bool dropProtectionsThatNeedMasks(const RuleTree& tree, std::vector<Rule>& rules) {
    std::vector<Rule*> lost;
    for (Rule& rule : rules)
        if (rule.kind == RuleKind::DenyWrite && rule.source == repositorySource && rule.inForce() &&
            liesInWritableWhole(tree, rule.real))
            lost.push_back(&rule);
    for (Rule* rule : lost)
        rule->ignore(tree.wall().title + " cannot protect anything inside a writable directory");
    return !lost.empty();
}

std::vector<std::string> obstaclesWithoutMasks(const Machine& machine, const RuleTree& tree) {
    std::vector<std::string> obstacles;
    findObstacles(machine, tree, tree.root(), nullptr, obstacles);
    return obstacles;
}

} // namespace grantscope
