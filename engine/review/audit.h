#pragma once

#include "engine/base/json.h"
#include "engine/dialects/foreign_policy.h"
#include "engine/secrets/secrets.h"

// The sandboxes that are set up here, against the secrets that exist here.
namespace grantscope {

struct AuditedSecret {
    std::string path;
    std::string holds; ///< such as `SSH keys`
    Certainty certainty = Certainty::MayHold;
    std::string linkedFrom; ///< for a credential's real name, the name by which tools know it

    bool operator==(const AuditedSecret&) const = default;
};

enum class Openness {
    Closed,
    Asks, ///< the agent reads it if its user agrees
    Exposed,
};

/// `closed`, `asks` or `exposed`
std::string_view nameOf(Openness openness);

struct AuditCell {
    Openness openness = Openness::Closed;
    Decision decision;  ///< for the secret or, of a directory, for the most open file in it
    std::string advice; ///< the change that closes it; empty if it is closed
};

struct AuditedSandbox {
    const Dialect* dialect = nullptr;
    std::vector<std::string> files; ///< of its settings
    ForeignPolicyPtr policy;        ///< null if it could not be read
    std::string error;              ///< why, with the place
    std::vector<AuditCell> cells;   ///< one for each secret; none without a policy

    std::size_t count(Openness openness) const;
};

struct Audit {
    std::vector<AuditedSecret> secrets;
    std::vector<AuditedSandbox> sandboxes;
    std::vector<std::string> gaps; ///< sentences on where the search fell short

    bool exposesAny() const;
    /// The secrets that the sandbox does not refuse, for closingChange.
    std::vector<std::string> openIn(const AuditedSandbox& sandbox) const;
};

/// The credentials at their known places and under their real names, and the secrets in the workspace.
std::vector<AuditedSecret> secretsHere(const Machine& machine, const std::optional<std::string>& workspace,
                                       const WalkProgress& progress = {},
                                       std::vector<std::string>* gaps = nullptr);

/// It has no advice. It works for our own policy too.
AuditCell judgeSecret(const PolicyView& policy, const AuditedSecret& secret);

/// Every sandbox that is set up here or, if the options name one, that one alone. One that cannot be read
/// gets its error, and the others still show.
Audit auditSandboxes(const Machine& machine, const SandboxOptions& options,
                     const WalkProgress& progress = {});

/// Such as `Codex exposes 3 of the 5 secrets here.`
std::string summaryOf(const Audit& audit);

Json toJson(const Audit& audit);

} // namespace grantscope
