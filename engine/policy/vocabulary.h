#pragma once

#include <optional>
#include <string_view>

namespace grantscope {

enum class Access {
    Read,  ///< includes list and execute
    Write, ///< change what the path leads to, or create it
    Entry, ///< create, remove or rename the name itself, so a final link is not followed
};

enum class Verdict { Admitted, Partial, Refused };

/// In order of precedence.
enum class Reason {
    Credential,
    Denied,
    TrustedConfig,
    Protected,
    Split,
    Restricted,
    Workspace,
    Repository,
    Grant,
    Preset,
    Toolchain,
    Private,
    ReadOnly,
    Ancestor,
    Unlisted,
};

enum class Platform { Linux, MacOs, Windows };

// The words of the command line and its JSON.
std::string_view nameOf(Access access);
std::string_view nameOf(Verdict verdict);
std::string_view nameOf(Reason reason);
std::string_view nameOf(Platform platform);

std::optional<Platform> platformNamed(std::string_view name);

Verdict verdictOf(Reason reason);

} // namespace grantscope
