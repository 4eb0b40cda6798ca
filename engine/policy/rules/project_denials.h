#pragma once

#include "engine/policy/inputs.h"

namespace grantscope {

/// The denials that other projects' files hold for this run: all of them from inside such a project or one of
/// its worktrees, and from anywhere else those of the project's own files. Every path is absolute. Throws if
/// `projects/`, or the file of a project within the run's reach, cannot be read.
std::vector<Layer> denialsOfOtherProjects(const PolicyInputs& inputs);

} // namespace grantscope
