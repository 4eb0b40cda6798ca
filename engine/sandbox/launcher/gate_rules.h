#pragma once

#include "engine/sandbox/plan/gate_plan.h"

#include <set>

namespace grantscope {

/// What the gate lets a run do at a real path. Refusals ignore letter case, as some file systems do.
class GateRules {
public:
    /// Lists the wary directories.
    explicit GateRules(const GatePlan& plan);

    bool mayRead(const std::string& path) const;
    bool mayWrite(const std::string& path) const;
    /// Whether it may make, remove or rename the name.
    bool mayChangeEntry(const std::string& path) const;

    /// Closing a wary directory would keep the operator from the credential or the settings in it.
    bool mayChangeMode(const std::string& path) const { return !wary_.contains(path); }

    bool isClosedByName(const std::string& path) const;
    void noteMadeByRun(const std::string& path);

private:
    bool isStranger(const std::string& path) const;

    std::vector<std::string> roots_;
    std::set<std::string> closed_;
    std::set<std::string> frozen_;
    std::set<std::string> pinned_;
    std::set<std::string> wary_;
    std::set<std::string>
        known_; ///< the entries of wary directories that were there at the start, or are the run's
};

} // namespace grantscope
