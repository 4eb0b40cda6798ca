#pragma once

#include "engine/dialects/foreign_policy.h"
#include "engine/review/policy_report.h"

namespace grantscope {

/// What the Policy page is about: our policy, or another sandbox's in its place. A job may take a copy.
struct Inspected {
    PolicyPtr own;
    ForeignPolicyPtr foreign; ///< null while ours is showing
    std::vector<std::string> specifications;

    // These are slow.
    std::vector<Finding> lint(const std::stop_token& stop) const;
    /// Of one of our presets, by its key, or with an empty key of the whole.
    PolicyReport report(const std::string& preset, const std::stop_token& stop) const;
};

} // namespace grantscope
