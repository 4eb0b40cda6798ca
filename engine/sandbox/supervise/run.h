#pragma once

#include "engine/sandbox/events/event.h"
#include "engine/sandbox/plan/mount_plan.h"
#include "engine/sandbox/protocol/run_result.h"
#include "engine/sandbox/terminal/run_control.h"

#include <functional>

namespace grantscope {

struct Question;
struct TracedAccess;

/// What a run would do.
struct RunPlan {
    MountPlan mounts;
    std::vector<Graft> grafts;
    Environment environment;
    std::string directory;
    std::string cacheDirectory; ///< empty where caches are not relocated
};

struct PreparedRun {
    PolicyPtr policy; ///< with what the request adds, such as a read-only workspace
    RunRequest request;
    RunPlan plan;
};

/// The one way to a run. It looks at the disk afresh, and starts and changes nothing. Throws if there is no
/// workspace, the platform is not Linux, a variable is malformed or the policy needs too many mounts.
PreparedRun prepareRun(PolicyInputs inputs, RunRequest request);

enum class Stream { Output, Errors };

/// Each is optional, and called on the thread that called runConfined. A slow one slows the command down.
struct RunObserver {
    std::function<void(const std::string&)> onNotice; ///< a warning about the confinement
    std::function<void(Stream, std::string_view)> onOutput;
    std::function<void(const AccessEvent&)> onEvent;
    std::function<void(const TracedAccess&)> onTracedAccess; ///< every call of a traced command, unjudged
    std::function<void(const SetupError&)> onFallback;       ///< why the wall that was asked for is not used
    /// With RunRequest::askFor: the question that is now open, and null once it is closed.
    std::function<void(const Question*)> onQuestion;
    std::function<void(char)> onQuestionKey; ///< with Streams::Inherit, a key pressed meanwhile
};

/// Blocks until every process of the run has ended. It never runs anything unconfined, and throws nothing:
/// a failure of our own is End::SetupFailed.
RunResult runConfined(const PreparedRun& run, const RunObserver& observer, const RunControl& control);

/// Prepares and runs. A failure to prepare is End::SetupFailed too.
RunResult runConfined(const Policy& policy, const RunRequest& request, const RunObserver& observer,
                      const RunControl& control);

} // namespace grantscope
