#pragma once

#include "engine/base/process.h"
#include "engine/policy/policy.h"
#include "engine/sandbox/event.h"
#include "engine/sandbox/walls/mount_plan.h"

#include <chrono>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace grantscope {

enum class Watch { Skeleton, Trace, Off };

std::string_view nameOf(Watch watch);
std::optional<Watch> watchNamed(std::string_view name);

enum class Streams {
    Inherit,  ///< the command uses our own
    Pipes,    ///< no input; both outputs go to the observer, apart
    Terminal, ///< no input; both go to the observer through a terminal, so that tools use colour
};

enum class Stream { Output, Errors };

struct RunRequest {
    std::vector<std::vector<std::string>> commands; ///< run in turn, until one fails
    std::vector<std::string> passedVariables;       ///< `NAME` or `NAME=VALUE`, as for --env; these come last
    Environment providerEnvironment;                ///< laid over the allowlist and the relocated caches
    bool relocateCaches = true;
    bool failOnOutput = false; ///< any standard output turns exit 0 into exit 1
    Watch watch = Watch::Skeleton;
    bool useSkeleton = true; ///< if not, go straight to the plain Bubblewrap fallback
    Streams streams = Streams::Pipes;
    std::optional<std::chrono::milliseconds> timeLimit; ///< for all the commands together
};

/// What a run would do. Making one starts and changes nothing.
struct RunPlan {
    MountPlan mounts;
    Environment environment;
    std::string directory;
    std::string cacheDirectory; ///< empty where caches are not relocated
};

/// Throws if there is no workspace, the platform is not Linux or a variable is malformed.
RunPlan planRun(const Policy& policy, const RunRequest& request);

/// Each is optional, and called on the thread that called runConfined.
struct RunObserver {
    std::function<void(const std::string&)> onNotice; ///< a warning about the confinement
    std::function<void(Stream, std::string_view)> onOutput;
    std::function<void(const AccessEvent&)> onEvent;
};

struct RunResult {
    enum class End { Exited, Signalled, TimedOut, Stopped, SetupFailed };

    End end = End::SetupFailed;
    int code = 0;        ///< the exit code or the signal
    std::string message; ///< why the set-up failed or the command could not start
    bool usedFallback = false;

    bool succeeded() const { return end == End::Exited && code == 0; }

    /// The exit status of `grantscope run`.
    int exitStatus() const;

    /// Such as `Exited with status 1`.
    std::string summary() const;
};

std::string_view nameOf(RunResult::End end);

/// Reaches a run from another thread or from a signal handler. Use one for each run.
class RunControl {
public:
    RunControl();

    /// Sends the command a signal, so that it can clean up.
    void forward(int signal) const;

    /// Asks the command to end, and kills it if it has not soon after.
    void stop() const;

    /// For the supervisor: a byte for each request, 0 for a stop.
    int requests() const { return pipe_.reader.get(); }

private:
    Pipe pipe_;
};

/// Blocks until every process of the run has ended. It never runs anything unconfined, and throws nothing:
/// a failure of our own is End::SetupFailed.
RunResult runConfined(const Policy& policy, const RunRequest& request, const RunObserver& observer,
                      const RunControl& control);

} // namespace grantscope
