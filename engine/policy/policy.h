#pragma once

#include "engine/policy/inputs.h"
#include "engine/policy/rule_tree.h"

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace grantscope {

/// A ruling with its explanation. It holds copies, so it may outlive the policy.
struct Decision {
    std::string path;     ///< as asked, made absolute
    std::string resolved; ///< after links
    Access access = Access::Read;
    Verdict verdict = Verdict::Refused;
    Reason reason = Reason::Unlisted;
    std::string message;
    std::optional<Rule> rule;
    std::vector<Rule> overridden;
    std::vector<FollowedLink> links;
    std::optional<std::string> suggestion; ///< the narrowest grant that helps; never home or a credential
};

/// The rules in force on this machine. It never changes, so threads may share it.
class Policy {
public:
    explicit Policy(PolicyInputs inputs);
    Policy(const Policy&) = delete;
    Policy& operator=(const Policy&) = delete;

    /// Follows links as the kernel would inside a run, and asks RuleTree::judge.
    Ruling judge(std::string_view absolutePath, Access access) const;

    /// The same ruling, explained.
    Decision decide(std::string_view absolutePath, Access access) const;

    /// Whether some run under this policy could change the path or repoint a link on the way to it.
    bool runCanChange(std::string_view absolutePath) const;

    const PolicyInputs& inputs() const { return inputs_; }
    const Host& host() const { return inputs_.host; }
    const std::vector<Rule>& rules() const { return rules_; }
    const RuleTree& tree() const { return tree_; }

    /// Nothing where the directory cannot be one; workspaceRefusal() then says why.
    const std::optional<std::string>& workspace() const { return workspace_; }
    const std::string& workspaceRefusal() const { return workspaceRefusal_; }

    /// The current directory if it is in the workspace, else the workspace. Relative paths start here.
    std::string startDirectory() const;

    /// Links that exist only inside a run, `/workspace` and `/toolchain/<mount>`, with their targets.
    const std::map<std::string, std::string>& aliases() const { return aliases_; }

    /// What the operator should know about how the inputs were taken.
    const std::vector<std::string>& warnings() const { return warnings_; }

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
    std::map<std::string, std::string> aliases_;
    std::vector<std::string> warnings_;
    RuleTree tree_;
};

using PolicyPtr = std::shared_ptr<const Policy>;

/// Throws for bad input, a workspace that was named and is refused included.
PolicyPtr loadPolicy(const Host& host, const PolicyOptions& options);

/// For a file that Grantscope is asked to write: throws if the way to it has a link that a run could have
/// made.
void refusePlantedLink(const Policy& policy, const std::string& file);

} // namespace grantscope
