#pragma once

#include "engine/policy/policy.h"

// The one check before a program of ours, or one that we rely on, is started: no run could have changed it.
namespace grantscope {

/// The path of a helper that was built or installed with this program. Throws if a run could have changed it.
std::string trustedHelper(const Policy& policy, std::string_view name);

/// The first program of that name on PATH that no run could have changed and that `accept`, if given, agrees
/// to.
std::optional<std::string> findTrustedProgram(const Policy& policy, std::string_view name,
                                              const std::function<bool(const std::string&)>& accept = {});

} // namespace grantscope
