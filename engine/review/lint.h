#pragma once

#include "engine/base/json.h"
#include "engine/policy/policy.h"
#include "engine/policy/reach_walk.h"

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
    int line = 0;                      ///< in `source`, where it is known

    bool operator==(const Finding&) const = default;
};

/// The findings, gravest first. `specifications` are those named besides the ones that the policy keeps.
std::vector<Finding> lintPolicy(const Policy& policy, const std::vector<std::string>& specifications,
                                const WalkProgress& progress = {});

/// A check's name for people, such as `adds nothing`.
std::string checkWords(std::string_view check);

Json toJson(const std::vector<Finding>& findings);

/// Of errors and warnings.
std::size_t countToMend(const std::vector<Finding>& findings);

} // namespace grantscope
