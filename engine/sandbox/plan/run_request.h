#pragma once

#include "engine/policy/policy.h"
#include "engine/sandbox/plan/graft.h"
#include "engine/sandbox/plan/run_limits.h"

#include <chrono>
#include <optional>
#include <string>
#include <vector>

namespace grantscope {

class Dialler;

enum class Watch { Skeleton, Trace, Off };

std::string_view nameOf(Watch watch);
std::optional<Watch> watchNamed(std::string_view name);

enum class WallKind {
    Skeleton, ///< mounts over a FUSE file system that refuses and reports the rest
    Plain,    ///< Bubblewrap alone; the fallback
    Landlock, ///< no namespaces; prepareRun sets it where the policy's inputs have chosen it
};

enum class Streams {
    Inherit,  ///< the command uses our own; where one is a terminal, it gets a terminal of its own, relayed
    Pipes,    ///< no input; both outputs go to the observer, apart
    Terminal, ///< a terminal whose screen is the observer and whose keyboard is the RunControl
};

constexpr std::chrono::seconds usualAskingTime{60};

/// Such as `20261226T114309.897368`, in UTC, so that ids sort by time.
std::string runIdAt(std::chrono::system_clock::time_point started);

/// Every option of a run, whether it comes from the command line, the window or the census.
struct RunRequest {
    std::vector<std::vector<std::string>> commands; ///< run in turn, until one fails
    std::vector<std::string> passedVariables;       ///< `NAME` or `NAME=VALUE`, as for --env; these come last
    Environment providerEnvironment;                ///< laid over the allowlist and the relocated caches
    bool relocateCaches = true;
    bool failOnOutput = false; ///< any standard output turns exit 0 into exit 1
    Watch watch = Watch::Skeleton;
    WallKind wall = WallKind::Skeleton; ///< the first to try
    Streams streams = Streams::Pipes;
    std::optional<std::chrono::milliseconds> timeLimit; ///< for all the commands together
    RunLimits limits;
    /// How long processes that outlive a command get between SIGTERM and SIGKILL.
    std::chrono::milliseconds leftoverTime{2000};
    /// Given, what a grant could admit waits this long for RunControl::answer before it is refused.
    std::optional<std::chrono::seconds> askFor;
    std::vector<int> keptDescriptors; ///< ours, which the command gets under the same numbers

    std::string id; ///< under which its held changes wait; by default, from the time at which it starts

    std::vector<std::string> failureHints; ///< what the caller knows that may explain a failure

    bool offline = false; ///< no proxy and no carried port, whatever hosts the policy allows
    std::shared_ptr<const Dialler> dialler;  ///< a stand-in for the network outside, in tests
    std::vector<std::string> publishedPorts; ///< `PORT` or `MACHINE'S:RUN'S`, as for --publish

    bool readOnlyWorkspace = false;
    bool atWorkspaceTop = false; ///< start there, not in the current directory
    std::vector<ToolchainRoot> toolchainRoots;

    // For a run in a made-up home.
    bool passesHostVariables = true; ///< those of the allowlist
    std::vector<Graft> grafts;
    std::optional<std::string> directory; ///< where it starts; it then needs no workspace
    PolicyPtr
        operatorPolicy; ///< the real one: its runs too must be unable to change the programs that we start
};

} // namespace grantscope
