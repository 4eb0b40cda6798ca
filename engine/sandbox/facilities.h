#pragma once

#include "engine/policy/policy.h"

// The host programs that a run depends on, and what to do when a facility is missing.
namespace grantscope {

/// Throws, naming the remedy, if there is none that runs cannot rewrite.
std::string findBubblewrap(const Policy& policy);

/// strace runs inside the sandbox, so the policy must admit it.
std::optional<std::string> findStrace(const Policy& policy);

constexpr std::string_view straceRemedy =
    "install strace (Debian: apt install strace) where the policy admits it";

/// What the operator can do about a set-up failure; empty if we do not know.
std::string remedyFor(std::string_view failure);

} // namespace grantscope
