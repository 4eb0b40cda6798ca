#pragma once

#include "engine/base/document.h"
#include "engine/review/snapshot/snapshot_diff.h"
#include "engine/review/snapshot/snapshot_folder.h"
#include "engine/review/snapshot/snapshot_standing.h"

#include <memory>

// Machines by sandboxes. The window, the terminal and the page all show this, in these words.
namespace grantscope {

/// A snapshot that is older says little about today, so nothing in it is shown as safe.
constexpr int snapshotFreshDays = 30;

struct TeamMachine {
    const FiledSnapshot* latest = nullptr;
    /// The last one from before the date, or else the first. It is `latest` where there is nothing to
    /// compare.
    const FiledSnapshot* baseline = nullptr;
    std::vector<std::optional<AttentionTally>> cells; ///< one for each column; nothing if it is not set up
    AttentionTally total;
    SnapshotDiff diff;
    std::time_t age = 0;   ///< of `latest`, in days
    bool isSilent = false; ///< it has no snapshot since the date

    bool isStale() const { return age > snapshotFreshDays; }
    bool isCompared() const { return baseline != latest; }

    StyledText cell(std::size_t column) const;
    StyledText taken() const;
    StyledText changes() const;
    /// Sentences on its file, workspace, sign-off and census.
    std::vector<std::string> description() const;
};

struct TeamSummary {
    std::shared_ptr<const SnapshotFolder> folder; ///< into which the machines point
    std::time_t now = 0;
    std::time_t since = 0;
    std::vector<std::string> columns;  ///< the sandboxes' titles; the rarest may share the last column
    std::vector<TeamMachine> machines; ///< the worst first

    /// It is good only if every machine is clear and recent, and no file was skipped.
    StyledText headline() const;
};

/// The start of the day on which snapshots that are not yet stale begin.
std::time_t defaultSince(std::time_t now);

TeamSummary summarizeTeam(std::shared_ptr<const SnapshotFolder> folder, std::time_t since, std::time_t now);

TextStyle styleOf(Attention attention);

/// One HTML page.
std::string teamSummaryPage(const TeamSummary& summary);

Json toJson(const TeamSummary& summary);

} // namespace grantscope
