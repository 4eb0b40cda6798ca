#pragma once

#include "engine/census/catalog.h"
#include "engine/policy/policy.h"

namespace grantscope {

/// What a census shows its tools of this machine: the system and the installed toolchains, read-only, and
/// none of the real home's configuration.
class CensusMachine {
public:
    /// Throws if a tool root, Bubblewrap or strace is missing.
    CensusMachine(PolicyPtr operatorPolicy, std::vector<std::string> toolRoots, const CensusCatalog& catalog);

    bool hasProgram(const std::string& name) const;

    /// The variables that lead to the installations.
    const Environment& environment() const { return environment_; }

    /// Bubblewrap and its arguments, short of the fixture's mounts.
    const std::vector<std::string>& bubblewrap() const { return bubblewrap_; }
    const std::string& strace() const { return strace_; }

    /// The operator's policy, moved to a synthetic home and a fixture project.
    PolicyInputs policyFor(Host synthetic, std::string workspace) const;

    /// Empty twins of the real home's directories that are granted for writing: a grant of nothing admits
    /// nothing.
    FixtureFiles writableHomeDirectories() const;

    /// Names the tool roots `$TOOLS` and the real home `$REAL_HOME`, so that a report can be shared.
    std::string withoutOwnPaths(std::string text) const;

private:
    std::vector<LayerEntry> installationEntries() const;

    PolicyPtr operatorPolicy_;
    std::vector<std::string> toolRoots_;
    PolicyPtr visible_;
    Environment environment_;
    std::vector<std::string> bubblewrap_;
    std::string strace_;
};

} // namespace grantscope
