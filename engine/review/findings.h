#pragma once

#include "engine/base/json.h"
#include "engine/policy/files/layer.h"
#include "engine/secrets/inventory.h"

namespace grantscope {

enum class Severity {
    Error,   ///< a secret is exposed, the policy does not do what it says, or a run can change it
    Warning, ///< it does what it says, which may not be wanted
    Note,    ///< there is nothing to mend, or nothing certain
};

std::string_view nameOf(Severity severity);

/// One thing that an operator should know: a secret within a sandbox's reach, a way out, a mistake in the
/// settings, or a place that could not be examined.
struct Finding {
    Severity severity = Severity::Warning;
    std::string check; ///< such as `shadowed`
    std::string path;
    std::string source; ///< of the rule concerned
    std::string message;
    std::optional<LayerEntry> removal; ///< taking this out of `source` mends it
    int line = 0;                      ///< in `source`, where it is known
    std::string rule;                  ///< the path of the rule that admits a secret or a gap
    std::optional<Secret> secret;
    std::optional<SecretGap> gap;
    bool hidden = false; ///< the secret is kept from runs, so there is nothing to mend

    /// Whether denying `path` mends it.
    bool isClosable() const { return (secret && !hidden) || (gap && !gap->inStore); }
    /// A file that only may hold a secret. Views fold these away.
    bool isUncertain() const { return secret && secret->certainty == Certainty::MayHold; }
    bool operator==(const Finding&) const = default;
};

using Findings = std::vector<Finding>;

/// A check's name for people, such as `adds nothing`.
std::string checkWords(std::string_view check);

/// The note for a denial that closes it, such as `Holds a token`.
std::string denialNote(const Finding& finding);

Json toJson(const Findings& findings);

/// Of errors and warnings.
std::size_t countToMend(const Findings& findings);
/// Of those that are exposed.
std::size_t countSecrets(const Findings& findings, Certainty certainty);
/// A sentence for each place that could not be examined.
std::vector<std::string> gapSentences(const Machine& machine, const Findings& findings);

/// Such as `A run can read 2 files that hold secrets.` It is no all-clear while there is a gap.
std::string summaryOfSecrets(const Findings& findings);

/// What a gate makes of findings, the gravest last.
enum class ReviewOutcome { Clear, Unexamined, Failing };

/// Findings milder than `mildest` do not fail. A gap never fails, and never passes.
ReviewOutcome outcomeOf(const Findings& findings, Severity mildest);

} // namespace grantscope
