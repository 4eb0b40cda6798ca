#pragma once

#include "engine/base/process.h"
#include "engine/census/report.h"
#include "engine/census/visible_system.h"

namespace grantscope {

/// Ends a census early, from another thread or a signal handler.
class CensusControl {
public:
    void cancel() const;
    bool cancelled() const;

    /// Readable from the cancellation on.
    int notice() const { return pipe_.reader.get(); }

private:
    Pipe pipe_ = makePipe();
};

/// What the commands of one census share.
struct TrialSetting {
    const VisibleSystem& system; ///< for a tool with a real project, that project's
    const CensusFixture& fixture;
    const CensusControl& control;
    std::chrono::milliseconds timeLimit;
    std::optional<std::string> artifactHome;
};

/// Runs the tool's command, confined, in a fresh synthetic home. Nothing if it was cancelled.
std::optional<CensusRecord> runTrial(const TrialSetting& setting, const CensusTool& tool, CensusMode mode);

/// The line of the version command's output that holds a version, if any; nothing if the command failed.
std::optional<std::string> probeVersion(const TrialSetting& setting, const CensusTool& tool);

} // namespace grantscope
