#pragma once

#include "engine/policy/reach_walk.h"

// Which secrets on this machine a run can read. It says where one is, and never keeps its value.
namespace grantscope {

enum class Certainty {
    Holds,   ///< one was seen in the file
    MayHold, ///< none was seen, but such a file often has one
};

/// `holds` or `may-hold`
std::string_view nameOf(Certainty certainty);

/// `holds a secret` or `may hold one`
std::string_view wordsFor(Certainty certainty);

struct ReachableSecret {
    std::string path;
    Certainty certainty = Certainty::MayHold;
    std::string holds;      ///< such as `a token`
    int line = 0;           ///< where it was seen; 0 for a directory, or if it was not
    std::string rule;       ///< the path of the rule that admits it
    std::string source;     ///< of that rule
    bool knownFile = false; ///< it is listed by its place, not guessed from its name

    /// `a token, on line 3`
    std::string what() const;

    bool operator==(const ReachableSecret&) const = default;
};

struct SecretSearch {
    std::vector<ReachableSecret> secrets;        ///< those that hold one first, then by path
    std::vector<std::string> refusedCredentials; ///< the denylist's paths that exist and stay closed
    std::vector<std::string> gaps;               ///< sentences on where the search fell short

    std::size_t count(Certainty certainty) const;
};

enum class SecretScope {
    Everywhere, ///< all that is readable, but for system directories and downloaded packages
    Workspace,  ///< the files at known places, and the workspace
};

/// Files past this many are judged by their names alone.
constexpr std::size_t secretFileLimit = 20'000;

SecretSearch findSecrets(const PolicyView& policy, SecretScope scope = SecretScope::Everywhere,
                         const WalkProgress& progress = {});

/// Such as `A run can read 2 secrets, and 1 more file that may hold one.`
std::string summaryOf(const SecretSearch& search);

} // namespace grantscope
