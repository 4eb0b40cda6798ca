#pragma once

#include "engine/actions/project_state.h"
#include "engine/actions/record/file_state.h"

// The one way to decide on what a run wrote to files that run later. None of it needs the run's record.
namespace grantscope {

/// The runs of the workspace of which something still waits, newest first.
std::vector<std::string> runsWithWaitingChanges(const ProjectState& project);

/// By path, with those that have been decided on.
std::vector<HeldChange> heldChangesOf(const ProjectState& project, const std::string& id);

/// Gives them their place among the changes that the record has.
void addHeldChanges(const ProjectState& project, const std::string& id, RunChanges& changes);

/// Whether the change lies at or beneath one of the paths. No paths mean all.
bool isChosen(const HeldChange& change, const std::vector<std::string>& only);

struct HeldOutcome {
    std::string path;
    std::string problem; ///< why it still waits; empty if it does not
};

/// Puts the waiting changes in force. One whose file has changed since the run is left to wait, so that no
/// edit of the operator's is lost. It follows no link.
std::vector<HeldOutcome> acceptHeldChanges(const ProjectState& project, const std::string& id,
                                           const std::vector<std::string>& only = {});

/// They no longer wait, but are kept, and `bringBack` has them wait again.
std::vector<HeldOutcome> discardHeldChanges(const ProjectState& project, const std::string& id,
                                            const std::vector<std::string>& only = {},
                                            bool bringBack = false);

/// Removes what is kept of all but the last 100 runs that had something held.
void dropOldHeldChanges(const ProjectState& project);

} // namespace grantscope
