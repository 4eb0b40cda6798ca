#pragma once

#include "engine/census/catalog.h"
#include "engine/policy/policy.h"

namespace grantscope {

/// What a census shows its tools of this machine: the system and the installed toolchains, read-only, and
/// none of the real home's configuration.
class VisibleSystem {
public:
    /// Throws if a tool root is missing.
    VisibleSystem(PolicyPtr operatorPolicy, std::vector<std::string> toolRoots, const CensusCatalog& catalog);

    /// The same machine under the policy of the tool's real project. Nothing if that project has gone.
    std::optional<VisibleSystem> forProjectOf(const CensusTool& tool) const;

    bool hasProgram(const std::string& name) const;

    /// The variables that lead to the installations.
    const Environment& environment() const { return environment_; }

    const PolicyPtr& operatorPolicy() const { return operatorPolicy_; }

    /// Admits the installations, and the real project if there is one. It leaves the made-up home to a graft.
    const Policy& visible() const { return *visible_; }

    /// The real project, which is read-only unless a layer lies over it.
    const std::optional<std::string>& project() const { return visible_->workspace(); }

    /// The real home's caches that the real project may use, by their places in a home.
    const std::map<std::string, std::string>& projectCaches() const { return projectCaches_; }

    /// The operator's policy, moved to a synthetic home and that workspace. It refuses every host.
    PolicyInputs policyFor(Machine synthetic, std::string workspace) const;

    /// Empty twins of the real home's directories that are granted for writing: a grant of nothing admits
    /// nothing.
    FixtureFiles writableHomeDirectories() const;

    /// Names the tool roots `$TOOLS`, the real project `$PROJECT` and the real home `$REAL_HOME`, so that a
    /// report can be shared.
    std::string withoutOwnPaths(std::string text) const;

private:
    std::vector<LayerEntry> installationEntries() const;

    PolicyPtr operatorPolicy_;
    std::vector<std::string> toolRoots_;
    PolicyPtr visible_;
    Environment environment_;
    std::vector<std::string> cacheNames_;
    std::map<std::string, std::string> projectCaches_;
};

} // namespace grantscope
