#pragma once

#include "engine/census/path_use.h"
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
    ProgramAdded,
    ProgramRemoved,
    HostAdded,
    HostRemoved,
    NotMeasured, ///< one side did not look, so it is no change
};

/// The gravest first.
enum class CensusRisk { Credential, NewHost, NewProgram, RefusedPath, NewFailure, Ordinary, None };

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
    CensusMode mode = CensusMode::Readable; ///< its command's
    CensusChangeKind change = CensusChangeKind::None;
    CensusRisk risk = CensusRisk::None;
    Reason reason = Reason::Unlisted; ///< of the policy's verdict on `access`; only where the sides differ
    Access access = Access::Read;
    bool repeat = false;         ///< another mode's entry stands for this one, so that a path counts once
    bool onlyUseDiffers = false; ///< the outcomes are the same, but not what was done, or by which program
    const PathDiff* nextMode = nullptr; ///< leads through the entries that this one stands for

    const std::string& path() const { return (after != nullptr ? after : before)->path; }

    /// This entry and those that it stands for, in the order of the modes.
    std::vector<const PathDiff*> inEachMode() const;
};

/// A program that a tool starts, or a host that it tries, in any mode that both sides watched.
struct DeedDiff {
    enum class Kind { Program, Host };

    Kind kind = Kind::Program;
    std::string name; ///< a base name, or `host:port`
    CensusChangeKind change = CensusChangeKind::None;
    CensusRisk risk = CensusRisk::None;
    Reason reason = Reason::Unlisted; ///< of the policy's verdict on a host
    std::vector<std::string> by;      ///< the programs responsible, on the new side if that has it
    std::vector<CensusMode> modes;    ///< in which that side has it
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
    std::vector<DeedDiff> deeds;

    /// One side has nothing of it to compare, and it brings nothing new. Views fold such tools away.
    bool isMissing() const {
        return change == CensusChangeKind::ToolRemoved || change == CensusChangeKind::NotMeasured;
    }
};

/// A change, by its place in the tree.
struct CensusChange {
    CensusChangeKind kind;
    CensusRisk risk;
    const ToolDiff* tool;
    const CommandDiff* command = nullptr;
    const PathDiff* path = nullptr;
    const DeedDiff* deed = nullptr;

    /// What is done to the path, in any mode, on the new side if that tries it.
    PathUse use() const;

    /// The programs that use the path, start the program or try the host.
    std::vector<std::string> programs() const;

    /// Such as `reads` or `starts`; empty for a result or a whole tool.
    std::string_view verb() const;

    /// Such as `~/.aws/credentials`, `curl` or `its result without settings`.
    std::string subject() const;

    /// The policy's, on a path or a host.
    std::optional<Reason> reason() const;

    /// Outcomes, a result or a version, for people; empty for a side that has none. It names the modes unless
    /// all agree.
    std::string beforeText() const;
    std::string afterText() const;

    /// Whether the new side touches a credential where the old did not look.
    bool isUnmeasuredCredential() const;
};

/// The tool's programs, hosts, results and paths, changed or not, the riskiest first.
std::vector<CensusChange> entriesOf(const ToolDiff& tool);

/// The tool's risky changes as one sentence, such as `install.sh starts curl; curl reads ~/.netrc`. Empty if
/// it has none.
std::string storyOf(const ToolDiff& tool);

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
