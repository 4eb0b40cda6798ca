#pragma once

#include "engine/review/review.h"

// The sandboxes that are set up here, against the secrets that exist here.
namespace grantscope {

/// One column of the audit. A wrapper, which is known only by its measurement, has no dialect and no policy.
struct AuditedSandbox {
    const Dialect* dialect = nullptr;
    std::vector<std::string> files; ///< of its settings
    ForeignPolicyPtr policy;        ///< null if it could not be read
    std::string error;              ///< why its settings or a wrapper's measurement could not, with the place
    Review review;                  ///< empty if there is such an error
    std::string name;               ///< `srt`, `through-firejail`
    std::string title;
    /// Nothing if the dialect's program is not on PATH, and empty if only running it could tell.
    std::optional<std::string> installedVersion;
    std::string measuringError; ///< why it could not be measured just now

    /// Of the program that was measured, or else of the one whose rules predict. It may be empty.
    std::string version() const;
    /// `predicted 0.0.78` or `measured 0.0.84`, with that version; for a wrapper, also `out of date`.
    std::string evidence() const;
    /// The same at length: `checked against srt 0.0.78`, or `measured on 2026-10-04 14:05, version 0.0.84`.
    std::string basis() const;
    /// Its ways out, and what must be said about its version or measurement.
    Findings findingsBesideSecrets() const;
};

struct Audit {
    Inventory inventory; ///< of all of home, the workspace, and what any of the policies opens besides
    std::vector<AuditedSandbox> sandboxes;
    std::optional<Review> own; ///< Grantscope's policy against the same inventory, if one was given
    std::vector<AuditedSandbox> wrappers; ///< those of which a measurement is kept, the latest last
    std::string directory;                ///< real; where the sandboxes start
    AcceptedFile acceptedFile;

    /// The sandboxes, and then the wrappers.
    std::vector<const AuditedSandbox*> columns() const;

    /// Settings that could not be read, a probe that failed and a cell that is unknown count as unexamined,
    /// since a gate must not pass on them.
    ReviewOutcome outcome() const;
    /// A sentence for each place that matters to some sandbox and could not be examined.
    std::vector<std::string> gaps(const Machine& machine) const;
    /// Positions in the inventory: what any sandbox exposes first. What only may hold a secret is last, or
    /// left out.
    std::vector<std::size_t> rowsToShow(bool uncertainToo) const;
    /// What a fix denies: the secrets that the sandbox does not refuse, and the gaps within its reach. What
    /// is accepted stays open.
    std::vector<std::string> openIn(const AuditedSandbox& sandbox) const;
};

/// Every sandbox that is set up here or, if the options name one, that one alone. One that cannot be read
/// gets its error, and the others still show. It executes nothing.
Audit auditSandboxes(const Machine& machine, const SandboxOptions& options, const PolicyPtr& own,
                     const WalkProgress& progress = {}, const AcceptedFile& acceptedFile = {});

/// Takes in the measurements as they are kept now, without a new search for secrets.
void reviewAgain(const Machine& machine, Audit& audit);

/// Such as `Of the 5 secrets here, Codex exposes 3.`
std::string summaryOf(const Audit& audit);

Json toJson(const Machine& machine, const Audit& audit);

} // namespace grantscope
