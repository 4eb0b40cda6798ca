#pragma once

#include "engine/sandbox/supervise/supervisor.h"
#include "engine/sandbox/walls/wall.h"

// What the supervisor tells the launcher and init to do.
namespace grantscope {

/// How long a command gets between being asked to end and being killed.
constexpr std::chrono::seconds cleanUpTime{2};

/// The wall's construction, with Bubblewrap's whole command line.
Construction constructionFor(const Attempt& attempt);

/// Without the descriptors.
protocol::Begin beginningOf(const Attempt& attempt);

/// What the mounter can get ready while Bubblewrap starts.
protocol::Prepare preparationFor(const protocol::Attach& later);

} // namespace grantscope
