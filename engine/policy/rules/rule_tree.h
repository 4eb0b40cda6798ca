#pragma once

#include "engine/policy/rules/rule.h"
#include "engine/policy/wall_abilities.h"

#include <map>
#include <memory>
#include <string>
#include <vector>

namespace grantscope {

class PatternIndex;

// An example. `--grant ~/.config --deny .env`, in the workspace ~/p, gives this tree:
//
//   ~                         ancestor: a listing shows only .config and p
//   ├─ .config                grant; split, because a credential lies beneath it
//   │  └─ gh                  inherits the grant; split too
//   │     └─ hosts.yml        credential
//   └─ p                      workspace; holds a mask, so it cannot be renamed
//      └─ .env                denied
//
// Each node has a Standing: the rules that it inherits, and its own. To judge ~/.config/nvim/init.lua, walk
// down to the deepest node on the way, ~/.config, and read the answer from its standing.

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

    /// Whether a run can write here, and its writes go to a private layer.
    bool isLayered() const;
};

struct RuleNode {
    std::string path;
    std::map<std::string, RuleNode, std::less<>> children;
    std::vector<const Rule*> rules;
    std::vector<const Rule*> patterns; ///< the denials with a `*` that start here
    const Rule* anchor = nullptr; ///< a denial that resolves through the link here, which must therefore stay
    bool waypoint = false;        ///< a link on the way to a root

    const Rule* cancelsWrites = nullptr; ///< a read-only rule that macOS lets win over a write grant here
    Standing standing;
    bool split = false;       ///< admitted, but served entry by entry because of a denial beneath
    bool gated = false;       ///< split, but served by the gate, so that it takes new entries
    bool leadsToRoot = false; ///< it, or something beneath it, is admitted
    bool holdsMask = false;   ///< a mask lies beneath, so it must not be renamed
};

/// The rules arranged by real path, so that a decision costs the path's depth and not the number of rules.
class RuleTree {
public:
    RuleTree() = default;

    /// The rules must outlive the tree. `waypoints` are links that exist only inside a run.
    RuleTree(const std::vector<Rule>& rules, const std::vector<std::string>& waypoints, std::string_view home,
             Platform platform, WallChoice wall = WallChoice::Namespaces);

    /// The gate lets no run rename an entry that leads to a root. A restrict file that puts the root out of
    /// force must not set the entry free, since that would widen the policy.
    void keepPinsOf(const std::vector<Rule>& shelved);

    /// The one function that decides. `realPath` passes through no link.
    Ruling judge(std::string_view realPath, Access access) const;

    /// Whether a run gets the copy that this denial offers. Any other denial or limit on the file withholds
    /// it.
    bool showsCopyOf(const Rule& denial) const;

    const RuleNode& root() const { return root_; }
    const WallAbilities& wall() const { return abilitiesOf(wall_); }

    /// The node at the path, or else the deepest one above it.
    const RuleNode& nearest(std::string_view realPath) const;

    /// Every rule at or above the path, outermost first.
    std::vector<const Rule*> rulesOver(std::string_view realPath) const;
    /// The other rules that each do all that this one does, outermost first.
    std::vector<const Rule*> coversOf(const Rule& rule) const;

    /// The patterns that start at or above the path.
    std::vector<const Rule*> patternsOver(std::string_view realPath) const;
    /// The pattern that covers the path, whether or not that exists. Null if none does.
    const Rule* patternMatching(std::string_view realPath) const;

private:
    std::shared_ptr<const PatternIndex> patterns_; ///< null if there are none
    WallChoice wall_ = WallChoice::Namespaces;
    RuleNode root_{.path = "/"};
};

/// `/dev`, `/proc` and `/tmp`, which a run never shares with the host.
bool isPrivateRoot(std::string_view path);

} // namespace grantscope
