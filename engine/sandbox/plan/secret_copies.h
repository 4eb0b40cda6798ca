#pragma once

#include "engine/policy/policy.h"
#include "engine/sandbox/plan/graft.h"

namespace grantscope {

/// The read-only copies without secrets that a run gets, each to lie over its file's mask.
std::vector<Graft> copyGrafts(const Policy& policy);

/// For a run that has failed: which files were such copies, and the grant that gives the real one.
std::vector<std::string> hintsOnCopies(const Policy& policy);

} // namespace grantscope
