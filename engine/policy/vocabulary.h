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

/// Which of two comes first is for `outranks` to say, not for their order here.
enum class Reason {
    Credential,
    Denied,
    Secret,   ///< a file that a preset or the workspace admits, but that holds one
    Redacted, ///< the same, where a run reads a copy without it
    TrustedConfig,
    Protected,
    Split,
    Restricted,
    Held, ///< a run may write there, but the real file changes only once the operator accepts that
    Workspace,
    Repository,
    Grant,
    Preset,
    Toolchain,
    Private,
    ReadOnly,
    Ancestor,
    Unlisted,
    Asks,           ///< another sandbox's program asks its user first
    PrivateAddress, ///< an allowed name led to an address that is not public
    Offline,        ///< a connection that did not go through the proxy
};

/// How far a run can go at a path and, until a deeper rule says otherwise, beneath it. Each includes the
/// last.
enum class Reach { None, Read, Write };

enum class Platform { Linux, MacOs, Windows };

/// What holds a run to its policy. Landlock needs no user namespaces and is weaker, so only the operator
/// chooses it.
enum class WallChoice { Namespaces, Landlock };

// The words of the command line and its JSON.
std::string_view nameOf(Access access);
std::string_view nameOf(Verdict verdict);
std::string_view nameOf(Reason reason);
std::string_view nameOf(Reach reach);
std::string_view nameOf(Platform platform);
std::string_view nameOf(WallChoice wall);

std::optional<Platform> platformNamed(std::string_view name);
std::optional<WallChoice> wallNamed(std::string_view name);

Verdict verdictOf(Reason reason);

/// A credential, a denial or a hidden secret: nothing of the real file can be read, not even a link.
bool isDenial(Reason reason);
/// A refusal of writes alone, which no grant lifts.
bool isProtection(Reason reason);
/// Whether some grant could turn a refusal for this reason into an admission.
bool grantCanHelp(Reason reason);
/// Whether `reason` is the one to give where both apply.
bool outranks(Reason reason, Reason other);

} // namespace grantscope
