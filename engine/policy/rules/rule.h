#pragma once

#include "engine/base/resolve.h"
#include "engine/policy/rules/path_pattern.h"
#include "engine/policy/vocabulary.h"

#include <memory>
#include <string>
#include <vector>

namespace grantscope {

enum class RuleKind {
    Read,
    Write,
    Deny,
    DenyWrite,
    LimitRead,    ///< a restrict file refuses reads everywhere but under its ceilings
    LimitWrite,   ///< the same for writes
    CeilingRead,  ///< lifts its file's limit on reads
    CeilingWrite, ///< lifts both of its file's limits
    Remark,       ///< decides nothing; its note joins the explanation
};

enum class RuleState {
    Active,
    Missing, ///< in force, but nothing on this machine matches it
    Ignored, ///< not in force, for the cause in `whyIgnored`
};

/// What is done about a protected path that is absent, since only what exists can be mounted read-only.
enum class Placeholder {
    None,
    Directory,
    EmptyFile,
    GitConfig, ///< the least that marks a directory as Git's
    Withheld,  ///< an empty one would do harm, so the gate refuses it, or it is held back as the run ends
};

/// Where a run's writes go in a directory that a built-in preset lists as writable.
enum class PresetWrites {
    ToHost,  ///< as Harn has it, and as for every other write rule
    ToLayer, ///< to a private layer, which only the workspace's runs see
    Refused, ///< no layer can be had, so the directory is read-only
};

/// Sources that are neither a preset's name nor a file.
constexpr std::string_view builtInSource = "built in";
constexpr std::string_view repositorySource = "repository";
constexpr std::string_view commandLineSource = "command line";

struct Rule {
    RuleKind kind = RuleKind::Read;
    Reason reason = Reason::Grant; ///< what a decision by this rule gives
    std::string path;              ///< absolute, before links are followed
    std::string source;            ///< a preset, a file, a provider or a denylist
    std::string note;
    std::vector<std::string> tools;
    bool hidden = false;        ///< a denial that looks absent, for tools that die on an unreadable file
    bool masksHoles = false;    ///< a denial beneath this root is masked, not split out
    bool capsWrites = false;    ///< read-only even inside a writable root
    bool isListed = false;      ///< a preset's own entry, and not one that it computes
    bool revealsSecret = false; ///< a grant that names a file of which runs would otherwise get a copy
    std::shared_ptr<const std::string> copy; ///< what a run reads in place of the file that this denies
    Placeholder placeholder = Placeholder::None;
    std::shared_ptr<const PathPattern> pattern; ///< of a denial with a `*`; `path` and `real` end in its text
    int line = 0;                               ///< in `source`, where it is known
    std::string matchOf;                        ///< for what a pattern matches now, that pattern's path
    PresetWrites writes = PresetWrites::ToHost;
    bool waits = false;   ///< of a protected directory: a run writes to a layer, which waits to be accepted
    bool hasGate = false; ///< of a write grant: the gate can serve a directory that holds a denial

    // From resolving it on this machine.
    std::string real;
    std::vector<FollowedLink> links;
    RuleState state = RuleState::Active;
    std::string whyIgnored;

    bool admits() const { return kind == RuleKind::Read || kind == RuleKind::Write; }
    bool denies() const { return kind == RuleKind::Deny || kind == RuleKind::DenyWrite; }
    bool widens() const {
        return admits() || kind == RuleKind::CeilingRead || kind == RuleKind::CeilingWrite;
    }
    bool inForce() const { return state != RuleState::Ignored; }
    bool isPattern() const { return pattern != nullptr; }

    /// The real directory at which a pattern starts.
    std::string patternBase() const;
    /// Whether the real path is the rule's, matches it, or lies beneath such a one.
    bool covers(std::string_view realPath) const;
    /// For a pattern: whether something beneath the real directory could match.
    bool mayMatchBeneath(std::string_view realPath) const;

    void ignore(std::string why);
};

/// The bare outcome of a decision. `rule` belongs to the policy, and is null where no rule applies.
struct Ruling {
    Reason reason = Reason::Unlisted;
    const Rule* rule = nullptr;

    Verdict verdict() const { return verdictOf(reason); }
    bool admitted() const { return verdict() == Verdict::Admitted; }
};

/// `read`, `write`, `deny`, `deny write`, …
std::string_view nameOf(RuleKind kind);

/// `active`, `matches nothing` or `ignored`
std::string_view nameOf(RuleState state);

} // namespace grantscope
