#pragma once

#include "engine/census/summary.h"
#include "engine/policy/policy.h"

#include <deque>

// Two reports, aligned. The result points into both, which must outlive it.
namespace grantscope {

enum class CensusChangeKind {
    None,
    ToolAdded,
    ToolRemoved,
    PathAdded,
    PathRemoved,
    OutcomeChanged,
    ResultChanged,
    NotMeasured, ///< one side did not look, so it is no change
};

/// The gravest first.
enum class CensusRisk { Credential, RefusedPath, NewFailure, Ordinary, None };

/// What a change looks like, whatever it is a change of.
enum class DiffMark { Same, Added, Removed, Changed, Unknown };

/// The `kind` of `census diff --json`.
std::string_view nameOf(CensusChangeKind kind);

/// Such as `credential newly touched`; empty for the last two.
std::string_view nameOf(CensusRisk risk);

DiffMark markOf(CensusChangeKind kind);

inline bool isChange(CensusChangeKind kind) {
    return kind != CensusChangeKind::None && kind != CensusChangeKind::NotMeasured;
}

constexpr std::string_view notMeasuredText = "not measured";

/// A space, `+`, `-`, `~` or `?`.
char symbolOf(DiffMark mark);

struct PathDiff {
    const CensusPath* before = nullptr;
    const CensusPath* after = nullptr;
    CensusChangeKind change = CensusChangeKind::None;
    CensusRisk risk = CensusRisk::None;
    Reason reason = Reason::Unlisted; ///< of the policy's verdict; only where the sides differ
    ByMode<bool> modes{};             ///< those in which the sides differ on this path
    bool repeat = false; ///< another mode's entry stands for this one, so that a path counts once
    /// For a credential whose outcomes are the same: the side that read it, where the other only looked it
    /// up.
    const CensusPath* onlyReader = nullptr;

    const std::string& path() const { return (after != nullptr ? after : before)->path; }

    /// For people; empty for a side that did not try the path.
    std::string sideText(bool later) const;
    std::vector<CensusMode> modeList() const;
};

/// One command on both sides.
struct CommandDiff {
    CensusMode mode = CensusMode::Readable; ///< of the later side
    const CensusRecord* before = nullptr;
    const CensusRecord* after = nullptr;
    CensusChangeKind change = CensusChangeKind::None; ///< of its result
    CensusRisk risk = CensusRisk::None;               ///< the gravest of its own and its paths'
    std::vector<PathDiff> paths;

    bool newlyFails() const {
        return before != nullptr && after != nullptr && before->passed() && !after->passed();
    }
};

struct ToolDiff {
    std::string_view name;
    std::string before; ///< its version, `installed`, `unavailable`, notMeasuredText, or empty if it has none
    std::string after;
    CensusChangeKind change = CensusChangeKind::None; ///< a whole tool is one change, whatever its paths
    CensusRisk risk = CensusRisk::None;
    std::vector<CommandDiff> commands;
};

/// A change, by its place in the tree.
struct CensusChange {
    CensusChangeKind kind;
    CensusRisk risk;
    const ToolDiff* tool;
    const CommandDiff* command = nullptr;
    const PathDiff* path = nullptr;

    /// Outcomes, a result or a version, for people; empty for a side that has none.
    std::string beforeText() const;
    std::string afterText() const;

    /// For people: the modes that it is about.
    std::string modesText() const;

    /// Whether the new side touches a credential where the old did not look.
    bool isUnmeasuredCredential() const;
};

struct CensusDiff {
    CensusDiff() = default;
    CensusDiff(CensusDiff&&) = default;
    CensusDiff& operator=(CensusDiff&&) = default;

    const CensusReport* before = nullptr;
    const CensusReport* after = nullptr;
    std::vector<ToolDiff> tools;          ///< those of both sides first; then, at every level, the riskiest
    std::vector<CensusChange> changes;    ///< the same
    std::vector<CensusChange> unmeasured; ///< what only one side looked at; credentials first
    std::vector<std::string> notes;       ///< what could not be compared
    std::deque<CensusPath> merged; ///< for paths whose names differ only by what changes from run to run

    std::size_t count(DiffMark mark) const;
    std::size_t count(CensusRisk risk) const;

    /// Such as `3 changes: 1 added, 0 removed, 2 changed`.
    std::string summary() const;
};

/// Whether `report` is known to be the older. One without a date is Harn's, from before any of ours.
bool isOlderCensus(const CensusReport& report, const CensusReport& other);

enum class DiffNames {
    Stable, ///< names that change by the run are no change
    Raw,
};

CensusDiff diffReports(const PolicyView& policy, const CensusReport& before, const CensusReport& after,
                       DiffNames names = DiffNames::Stable);

CensusDiff diffModes(const PolicyView& policy, const CensusReport& report, CensusMode before,
                     CensusMode after, DiffNames names = DiffNames::Stable);

struct DiffLine {
    DiffMark mark;
    std::string text;
};

std::vector<DiffLine> diffDiagnostics(const CommandDiff& command);

/// One page that needs no other file and runs no script.
std::string censusDiffPage(const CensusDiff& diff, std::string_view beforeName, std::string_view afterName);

} // namespace grantscope
