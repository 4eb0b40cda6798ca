#pragma once

#include "engine/dialects/editing/settings_change.h"
#include "engine/dialects/foreign_policy.h"

namespace grantscope {

/// The user's file is read wherever the program starts. This judges it in other directories than the
/// workspace: a new one that the program knows nothing of, and the projects that it lists.
class Elsewhere {
public:
    /// `here` is the settings as they are, in the workspace. It must outlive this.
    explicit Elsewhere(const ForeignPolicy& here);

    const Machine& machine() const { return here_.machine(); }
    const std::string& startDirectory() const { return here_.startDirectory(); }

    /// How far commands that start in the new directory reach at a real path.
    Reach reachAt(const std::string& path) const { return before_.front()->shellReachAt(path); }
    /// How far commands reach in the directory in which they start, whichever that is.
    Reach ownReach() const;
    /// Whether these rules admit a host that is closed in the new directory.
    bool lacksAnyOf(const HostRules& hosts) const;

    /// The settings in the new directory, before the change and after it.
    const ForeignPolicy& before() const { return *before_.front(); }
    ForeignPolicyPtr after(const SettingsChange& change) const;

    /// What the change would open or stop in another directory, such as `in other directories, ~/x would
    /// become writable`.
    std::optional<std::string> objectionTo(const SettingsChange& change) const;

private:
    const ForeignPolicy& here_;
    ScratchDirectory stranger_{"grantscope-elsewhere"};
    std::vector<ForeignPolicyPtr> before_; ///< the new directory's first
};

/// The same settings with the change made.
ForeignPolicyPtr loadChanged(const ForeignPolicy& policy, const SettingsChange& change);

/// What `after` opens that `before` did not, or that it no longer starts, as a clause.
std::optional<std::string> worseningOf(const ForeignPolicy& before, const ForeignPolicy& after);

} // namespace grantscope
