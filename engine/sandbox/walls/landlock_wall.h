#pragma once

#include "engine/sandbox/supervise/run.h"

// What a run does without, or gets in another way, under the Landlock wall.
namespace grantscope {

/// Names the run's temporary directory, switches the proxy off, and puts real paths in place of those that
/// only namespaces can make up. Throws for a request that needs mounts.
void adaptToLandlock(PolicyInputs& inputs, RunRequest& request);

/// The directory that stands in for a private /tmp. It is removed with all that the run has left in it.
class LandlockTemp {
public:
    /// Throws if something has that name already.
    explicit LandlockTemp(std::string path);
    LandlockTemp(const LandlockTemp&) = delete;
    LandlockTemp& operator=(const LandlockTemp&) = delete;
    ~LandlockTemp();

private:
    std::string path_;
};

/// What to say before each such run.
std::vector<std::string> landlockNotices(const PreparedRun& run);

} // namespace grantscope
