#pragma once

#include "engine/policy/policy.h"

#include <set>

namespace grantscope {

/// Something that a policy gives its runs and that no verdict on a path or a host shows.
struct PolicyTerm {
    std::string kind; ///< such as `variable` or `toolchain root`
    std::string text;

    // NOLINTNEXTLINE(modernize-use-nullptr): Clang 14 takes the comparison with 0 for a pointer
    auto operator<=>(const PolicyTerm&) const = default;
};

/// What diffs compare, and digests include, beside paths and hosts: each list that says what it puts in
/// force, and the roots of the kept specifications and of those `named` for this call. A root counts as it is
/// written, so a change shows even on a machine that has neither directory.
std::set<PolicyTerm> termsOf(const Policy& policy, const std::vector<std::string>& named = {});

} // namespace grantscope
