#pragma once

#include "engine/policy/rule.h"

#include <map>
#include <string>
#include <vector>

namespace grantscope {

/// The bare outcome of a decision. `rule` belongs to the policy, and is null where no rule applies.
struct Ruling {
    Reason reason = Reason::Unlisted;
    const Rule* rule = nullptr;

    Verdict verdict() const { return verdictOf(reason); }
    bool admitted() const { return verdict() == Verdict::Admitted; }
};

/// The rules that hold at a path and, until a deeper rule says otherwise, beneath it.
struct Standing {
    const Rule* denial = nullptr;
    const Rule* writeDenial = nullptr;
    const Rule* readLimit = nullptr;
    const Rule* writeLimit = nullptr;
    const Rule* reader = nullptr;
    const Rule* writer = nullptr;
    const Rule* remark = nullptr;
    bool masksHoles = false;
    bool isPrivate = false; ///< the run's own, not the host's
};

struct RuleNode {
    std::string path;
    std::map<std::string, RuleNode, std::less<>> children;
    std::vector<const Rule*> rules;
    const Rule* anchor = nullptr; ///< a denial that resolves through the link here, which must therefore stay
    bool waypoint = false;        ///< a link on the way to a root

    Standing standing;
    bool split = false;       ///< admitted, but served entry by entry because of a denial beneath
    bool leadsToRoot = false; ///< it, or something beneath it, is admitted
    bool holdsMask = false;   ///< a mask lies beneath, so it must not be renamed
};

/// The rules arranged by real path, so that a decision costs the path's depth and not the number of rules.
class RuleTree {
public:
    RuleTree() = default;

    /// The rules must outlive the tree. `waypoints` are links that exist only inside a run.
    RuleTree(const std::vector<Rule>& rules, const std::vector<std::string>& waypoints, std::string_view home,
             Platform platform);

    /// The one function that decides. `realPath` passes through no link.
    Ruling judge(std::string_view realPath, Access access) const;

    const RuleNode& root() const { return root_; }

    /// The node at the path, or else the deepest one above it.
    const RuleNode& nearest(std::string_view realPath) const;

    /// Every rule at or above the path, outermost first.
    std::vector<const Rule*> rulesOver(std::string_view realPath) const;

private:
    RuleNode root_{.path = "/"};
};

/// `/dev`, `/proc` and `/tmp`, which a run never shares with the host.
bool isPrivateRoot(std::string_view path);

} // namespace grantscope
