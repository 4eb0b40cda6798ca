#pragma once

#include "engine/base/machine.h"

#include <vector>

// The credential denylist, from resources/policy/credentials.json.
namespace grantscope {

struct Credential {
    std::string path;   ///< `~/…`, absolute, or under a `$VARIABLE` that moves it
    std::string origin; ///< `harn` or `grantscope`
    std::string reason; ///< what it holds, and after a `;` why it is listed
    bool hidden = false;
    /// A program keeps thousands of files in it, so only its upper levels are looked through.
    bool bulky = false;
    /// A regular expression for the names in it that hold no secret as a rule, such as `known_hosts`.
    std::string publicNames;

    /// Such as `SSH keys`.
    std::string holds() const { return reason.substr(0, reason.find(';')); }
    /// Whether a walk of it enters a directory at that depth.
    bool isEnteredAt(int depth) const { return !bulky || depth < 3; }
};

const std::vector<Credential>& credentialDenylist();

struct CredentialPlace {
    std::string path; ///< absolute
    const Credential* credential = nullptr;
};

/// Every place of every credential on this machine, existing or not: the usual one, and wherever a variable
/// moves it.
std::vector<CredentialPlace> credentialPlaces(const Machine& machine);

} // namespace grantscope
