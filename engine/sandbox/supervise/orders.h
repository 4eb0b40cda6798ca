#pragma once

#include "engine/sandbox/held/run_watch.h"
#include "engine/sandbox/supervise/supervisor.h"
#include "engine/sandbox/walls/wall.h"

// What the supervisor tells the launcher and init to do.
namespace grantscope {

/// How long a command gets between being asked to end and being killed.
constexpr std::chrono::seconds cleanUpTime{2};

/// The wall's construction, with Bubblewrap's whole command line.
/// `watch` is null for a run in a made-up home, of which nothing lasts.
Construction constructionFor(const Attempt& attempt, const RunWatch* watch);

/// Without the descriptors.
protocol::Begin beginningOf(const Attempt& attempt);

/// What the mounter can get ready while Bubblewrap starts.
protocol::Prepare preparationFor(const protocol::Attach& later);

} // namespace grantscope
