#pragma once

#include "engine/policy/inputs.h"
#include "engine/policy/policy_view.h"
#include "engine/policy/rules/rule_tree.h"

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace grantscope {

/// Grantscope's own policy: the rules in force on this machine.
class Policy final : public PolicyView {
public:
    explicit Policy(PolicyInputs inputs);

    const Machine& machine() const override { return inputs_.machine; }
    /// Nothing where the directory cannot be one; workspaceRefusal() then says why.
    const std::optional<std::string>& workspace() const override { return workspace_; }
    const std::vector<Rule>& rules() const override { return rules_; }
    const HostRules& hosts() const override { return *hosts_; }
    Ruling judge(std::string_view absolutePath, Access access) const override;
    Decision decide(std::string_view absolutePath, Access access) const override;
    Ruling judgeReal(std::string_view realPath, Access access) const override;
    Reach reachAt(std::string_view realPath) const override;
    std::vector<std::string> boundaries() const override;
    bool variesBeneath(std::string_view realPath) const override;

    /// Whether the path is the run's own, as its /tmp is, and not the host's.
    bool isPrivate(std::string_view realPath) const { return tree_.nearest(realPath).standing.isPrivate; }
    /// Whether a run's writes there go to a private layer. reachAt, which is about the host's files, is then
    /// Read.
    bool isLayered(std::string_view realPath) const { return tree_.nearest(realPath).standing.isLayered(); }
    /// The write rule over the path, even where a run cannot add entries there. Null if there is none.
    const Rule* writeRuleOver(std::string_view realPath) const {
        return tree_.nearest(realPath).standing.writer;
    }
    /// The other rules that each do all that this one does, outermost first.
    std::vector<const Rule*> coversOf(const Rule& rule) const { return tree_.coversOf(rule); }
    /// The read-only rule that macOS lets win over this write rule. Null if there is none.
    const Rule* cancellerOf(const Rule& rule) const { return tree_.nearest(rule.real).cancelsWrites; }

    /// Whether the operator has marked refusals at the real path as expected. It changes no verdict.
    bool expects(std::string_view realPath) const;

    /// Whether some run under this policy could have made or repointed a link at this real path.
    bool runCanPlant(std::string_view realPath) const;
    /// Whether some run under this policy could change the path or repoint a link on the way to it.
    bool runCanChange(std::string_view absolutePath) const;

    const PolicyInputs& inputs() const { return inputs_; }
    /// For a wall, which turns it into mounts. Everything else asks the functions above.
    const RuleTree& tree() const { return tree_; }

    const std::string& workspaceRefusal() const { return workspaceRefusal_; }

    /// The current directory if it is in the workspace, else the workspace. Relative paths start here.
    std::string startDirectory() const;

    /// Where a run's own temporary files go. A stand-in for /tmp is unnamed until a run is prepared.
    std::string ownTemp() const;

    /// Links that exist only inside a run, `/workspace`, `/toolchain/<mount>` and `/var/tmp`, with their
    /// targets.
    const std::map<std::string, std::string>& aliases() const { return aliases_; }

    /// What the operator should know about how the inputs were taken.
    const std::vector<std::string>& warnings() const { return warnings_; }

    /// Why nothing may run under this policy, or be exported from it. It can still be inspected and mended.
    const std::vector<std::string>& obstacles() const { return obstacles_; }
    /// Throws the obstacles, if there are any.
    void requireEnforceable() const;

private:
    struct Route {
        Resolution resolution;
        Ruling ruling;
    };

    Route follow(std::string_view absolutePath, Access access) const;
    std::optional<std::string> linkInRun(const std::string& path) const;
    void addAliases();

    PolicyInputs inputs_;
    std::optional<std::string> workspace_;
    std::string workspaceRefusal_;
    std::vector<Rule> rules_;
    std::shared_ptr<const HostRules> hosts_;
    std::map<std::string, std::string> aliases_;
    std::vector<std::string> warnings_;
    std::vector<std::string> obstacles_;
    std::set<std::string, std::less<>> expected_;
    RuleTree tree_;
};

using PolicyPtr = std::shared_ptr<const Policy>;

/// Throws for bad input, a workspace that was named and is refused included.
PolicyPtr loadPolicy(const Machine& machine, const PolicyOptions& options);

} // namespace grantscope
