#pragma once

#include "engine/review/review.h"

// The sandboxes that are set up here, against the secrets that exist here.
namespace grantscope {

struct AuditedSandbox {
    const Dialect* dialect = nullptr;
    std::vector<std::string> files; ///< of its settings
    ForeignPolicyPtr policy;        ///< null if it could not be read
    std::string error;              ///< why, with the place
    Review review;                  ///< empty without a policy
};

struct Audit {
    Inventory inventory; ///< of all of home, the workspace, and what any of the policies opens besides
    std::vector<AuditedSandbox> sandboxes;
    std::optional<Review> own; ///< Grantscope's policy against the same inventory, if one was given

    /// Settings that could not be read count as unexamined, since a gate must not pass on them.
    ReviewOutcome outcome() const;
    /// A sentence for each place that matters to some sandbox and could not be examined.
    std::vector<std::string> gaps(const Machine& machine) const;
    /// Positions in the inventory: what any sandbox exposes first. What only may hold a secret is last, or
    /// left out.
    std::vector<std::size_t> rowsToShow(bool uncertainToo) const;
    /// What a fix denies: the secrets that the sandbox does not refuse, and the gaps within its reach.
    std::vector<std::string> openIn(const AuditedSandbox& sandbox) const;
};

/// Every sandbox that is set up here or, if the options name one, that one alone. One that cannot be read
/// gets its error, and the others still show.
Audit auditSandboxes(const Machine& machine, const SandboxOptions& options, const PolicyPtr& own,
                     const WalkProgress& progress = {});

/// Such as `Of the 5 secrets here, Codex exposes 3.`
std::string summaryOf(const Audit& audit);

Json toJson(const Machine& machine, const Audit& audit);

} // namespace grantscope
