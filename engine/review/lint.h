#pragma once

#include "engine/policy/policy.h"

namespace grantscope {

enum class Severity {
    Error,   ///< the policy does not do what it says, or a run can change it
    Warning, ///< it does what it says, which may not be wanted
    Note,    ///< it follows from the built-in rules, and there is nothing to mend
};

std::string_view nameOf(Severity severity);

struct Finding {
    Severity severity = Severity::Warning;
    std::string check; ///< such as `shadowed`
    std::string path;
    std::string source; ///< of the rule concerned
    std::string message;
    std::optional<LayerEntry> removal; ///< taking this out of `source` mends it
    bool deniable = false;             ///< denying `path` mends it

    bool operator==(const Finding&) const = default;
};

/// The findings, gravest first. `specifications` are the toolchain specification files in use.
std::vector<Finding> lintPolicy(const Policy& policy, const std::vector<std::string>& specifications);

/// Of errors and warnings.
std::size_t countToMend(const std::vector<Finding>& findings);

} // namespace grantscope
