#pragma once

#include "engine/base/json.h"
#include "engine/dialects/dialect.h"
#include "engine/policy/files/layer.h"
#include "engine/secrets/inventory.h"

#include <set>

namespace grantscope {

enum class Severity {
    Error,   ///< a secret is exposed, the policy does not do what it says, or a run can change it
    Warning, ///< it does what it says, which may not be wanted
    Note,    ///< there is nothing to mend, or nothing certain
};

std::string_view nameOf(Severity severity);

/// What stands for our own policy where sandboxes are named.
constexpr std::string_view ownSandboxName = "grantscope";

/// What makes a finding the same one tomorrow, and on another machine. How grave it is forms no part of that.
struct FindingIdentity {
    std::string sandbox; ///< `grantscope`, `srt`, `through-firejail`
    std::string check;
    std::string path;   ///< with `.` for the workspace and `~` for home
    std::string detail; ///< tells apart those that have only a settings file for a path

    /// Twelve hexadecimal digits that stand for all four.
    std::string id() const;
    auto operator<=>(const FindingIdentity&) const = default; // NOLINT(modernize-use-nullptr): a false alarm
};

/// How grave a finding is.
struct Gravity {
    Severity severity = Severity::Warning;
    bool writable = false;

    bool isWorseThan(const Gravity& before) const {
        return severity < before.severity || (writable && !before.writable);
    }
    bool operator==(const Gravity&) const = default;
};

/// One for each secret, file or command that a finding stands for. finding_parts.h makes them.
using FindingMarks = std::set<std::string>;

/// An operator's decision to live with one finding, as it then was, up to a date.
struct Acceptance {
    enum class State {
        Holds,
        Ended,    ///< its last day has passed
        Outgrown, ///< the finding has become worse
    };

    FindingIdentity finding;
    Gravity gravity;
    FindingMarks covers;
    std::string workspace;      ///< the one for which it counts, with `~`; empty for all
    std::string reason;         ///< one line, without secrets
    std::string until;          ///< its last day, as `2027-03-31`
    std::string by;             ///< may be empty
    std::string on;             ///< the day on which it was made; may be empty
    State state = State::Holds; ///< today, for the finding that carries it
    std::string uncovered;      ///< what that finding has gained since, such as `the secret on line 4`

    /// `Accepted by ann until 2027-03-31: The token is read-only.`, or why it no longer counts.
    std::string sentence() const;
    bool operator==(const Acceptance&) const = default;
};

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
    bool hidden = false;   ///< the secret is kept from runs, so there is nothing to mend
    bool writable = false; ///< the sandbox can write to the secret or gap, or the rule concerned grants that
    std::vector<std::string> exposedFiles; ///< of a store's directory; empty stands for all
    std::vector<OutsideCommand> commands;  ///< of a way out
    FindingIdentity identity;              ///< every finding of a whole review has one
    std::string workspace;                 ///< with `~`, if the finding belongs to this workspace alone
    std::optional<Acceptance> acceptance;  ///< also one that no longer counts

    std::string id() const { return identity.id(); }
    Gravity gravity() const { return {severity, writable}; }
    /// It is still shown, and never as safe, but fails no gate.
    bool isAccepted() const { return acceptance && acceptance->state == Acceptance::State::Holds; }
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
/// The `id`, `accepted` and `acceptance` that every listing of a finding has.
Json acceptanceToJson(const Finding& finding);

/// The findings about secrets, by path. They point into `findings`.
std::map<std::string, const Finding*> findingsOfSecrets(const Findings& findings);

/// Of errors and warnings that are not accepted.
std::size_t countToMend(const Findings& findings);
std::size_t countAccepted(const Findings& findings);
/// ` 2 findings are accepted.`, to follow a summary. Empty for none.
std::string acceptedSentence(std::size_t count);
/// Of those that are exposed, accepted or not.
std::size_t countSecrets(const Findings& findings, Certainty certainty);
/// A sentence for each place that could not be examined.
std::vector<std::string> gapSentences(const Machine& machine, const Findings& findings);

/// Such as `A run can read 2 files that hold secrets.` It is no all-clear while there is a gap.
std::string summaryOfSecrets(const Findings& findings);

/// What a gate makes of findings, the gravest last.
enum class ReviewOutcome { Clear, Unexamined, Failing };

/// Findings milder than `mildest` do not fail. A gap never fails, and never passes. What is accepted does
/// not count, so `Clear` means safe only where nothing is.
ReviewOutcome outcomeOf(const Findings& findings, Severity mildest);

} // namespace grantscope
