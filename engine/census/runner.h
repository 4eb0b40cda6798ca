#pragma once

#include "engine/census/trial.h"

#include <functional>

namespace grantscope {

struct CensusRequest {
    std::optional<std::string> output; ///< rewritten after each command; default: a file in the cache home
    std::vector<std::string> only;     ///< empty for every tool
    std::vector<CensusMode> modes{CensusMode::Readable, CensusMode::Refused};
    std::vector<std::string> toolRoots; ///< installations to show, read-only and first on PATH
    std::optional<std::string> sbtHome;
    std::optional<std::string> toolsFile;         ///< in place of the config home's census.json
    std::chrono::milliseconds timeLimit{120'000}; ///< for each command
    unsigned jobs = 0;                            ///< tools at once; 0 for one on each processor

    std::vector<std::string> specifications; ///< whose tools to measure, besides those of the kept ones
    std::vector<CensusTool> tools; ///< if there are any, they stand in for all specifications' tools
};

struct CensusObserver {
    /// Called at the start and after each change, one call at a time but from any thread. `finished` is the
    /// record that was just added, or null.
    std::function<void(const CensusReport& soFar, const CensusRecord* finished)> onProgress;
    std::function<void(const std::string&)> onNotice;
};

/// Measures this machine. A cancelled census has pending records. Throws for a bad request, or if the control
/// shows that nothing can be measured. The policy matters only to the policy mode.
CensusReport runCensus(const PolicyPtr& policy, const CensusRequest& request, const CensusObserver& observer,
                       const CensusControl& control);

} // namespace grantscope
