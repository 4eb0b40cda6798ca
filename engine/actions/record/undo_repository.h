#pragma once

#include "engine/actions/record/undo_plan.h"

namespace grantscope {

/// A repository's files depend on each other, so restoring only those that are unchanged could break it. This
/// turns into Leave each step that would:
///
/// - Once the repository has been used after the run, the run's objects stay, since later commits may need
/// them.
/// - Once a branch or HEAD that the run moved has moved again, only missing objects are brought back.
/// - The branch, HEAD and index of a worktree elsewhere are not this run's to move back.
void keepRepositoriesWhole(std::vector<UndoStep>& steps, const RunChanges& changes,
                           const WorkspaceSnapshot& now);

} // namespace grantscope
