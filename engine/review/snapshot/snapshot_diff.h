#pragma once

#include "engine/base/document.h"
#include "engine/census/diff.h"
#include "engine/review/snapshot/machine_snapshot.h"

namespace grantscope {

/// What a change means for the operator, the gravest first.
enum class ChangeEffect {
    Worse,   ///< something is open, or wrong, that was not
    Unknown, ///< something that was known can no longer be examined
    Better,
    Neutral, ///< such as a new note, an acceptance, or other settings
};

/// `worse`, `unknown`, `better` or `neutral`
std::string_view nameOf(ChangeEffect effect);

struct SnapshotChange {
    DiffMark mark = DiffMark::Changed;
    ChangeEffect effect = ChangeEffect::Neutral;
    Severity severity = Severity::Note; ///< of the graver side
    std::string sandbox;                ///< its name; empty for the census
    std::string title;                  ///< the sandbox's, or `Census`
    std::string path;                   ///< empty if it concerns the whole sandbox or the census
    std::string what;                   ///< such as `a token` or `a way out of the sandbox`
    std::string before;                 ///< such as `refused`; empty for something new
    std::string after;                  ///< empty for something that is gone
    std::string detail;                 ///< the finding's message, or why it is unknown
    std::string id;                     ///< of the finding, if there is one
    bool leavesOpen = false; ///< an error or warning remains, so even a change for the better is not green
};

struct SnapshotDiff {
    std::vector<SnapshotChange> changes; ///< the gravest first
    std::vector<std::string> notes;      ///< what limits the comparison

    std::size_t count(ChangeEffect effect) const;
    /// Such as `2 worse, 1 better`, or `no change`.
    std::string tally() const;
    /// Such as `3 changes: 2 worse, 1 better`, or `Nothing has changed`.
    std::string summary() const;
};

/// A finding that is missing from `after` is only better if `after` could examine its place.
SnapshotDiff diffMachineSnapshots(const MachineSnapshot& before, const MachineSnapshot& after);

/// `refused`, `hidden`, `unknown`, `asks first` or `admitted`, as on the Overview.
std::string_view verdictWords(Openness openness);

/// Such as `a token` or `may hold a token`.
std::string secretWords(const SnapshotVerdict& verdict);

TextStyle styleOf(const SnapshotChange& change);

Json toJson(const SnapshotDiff& diff);

} // namespace grantscope
