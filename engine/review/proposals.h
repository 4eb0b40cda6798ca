#pragma once

#include "engine/policy/hosts/host_endpoint.h"
#include "engine/policy/policy.h"
#include "engine/review/caution.h"

namespace grantscope {

/// One line of the checklist that could make a command pass.
struct Proposal {
    enum class Kind { Read, Write, Directory, Variable, Host };

    Kind kind = Kind::Read;
    std::string subject;  ///< a real path, a variable's name, or an entry of allow_hosts
    bool creates = false; ///< a directory that does not exist yet
    Caution caution = Caution::None;
    std::string evidence;  ///< such as `cc read ~/.config/acme/a.toml`
    std::string attempted; ///< the path or endpoint of that attempt
    std::string narrower;  ///< if just one file was refused in the directory that is proposed, that file
    bool admits = true;    ///< the policy with this change has been seen to admit the attempt

    /// False where no grant would help, as for a credential.
    bool isPossible() const;
    bool isSameAs(const Proposal& other) const { return kind == other.kind && subject == other.subject; }
    /// Such as `Create ~/.cache/acme and admit writing`.
    std::string title(const Machine& machine) const;
    /// Nothing for a directory that only has to exist.
    std::optional<LayerEntry> entry(const Machine& machine, const std::string& note = {}) const;
};

/// A refused attempt of a failed run.
struct Attempted {
    std::string program;
    std::string path;
    Access access = Access::Read;
    bool makesDirectory = false;
    std::optional<Endpoint> endpoint; ///< of a connection, in place of a path
};

/// How far a directory is searched for secrets before it is proposed.
enum class Search { Whole, Brief };

/// The narrowest changes that would admit the attempts, grouped by each tool's own directory, and that would
/// pass the named variables. Each that is possible has been tried on the policy. It changes nothing.
std::vector<Proposal> propose(const Policy& policy, const std::vector<Attempted>& attempts,
                              const std::vector<std::string>& variables, Search search = Search::Whole);

} // namespace grantscope
