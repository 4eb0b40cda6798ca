#pragma once

#include "engine/sandbox/events/access_tally.h"
#include "engine/sandbox/supervise/run.h"

// What is stored of a run besides its files.
namespace grantscope {

/// A host that a run reached, or was refused.
struct HostUse {
    std::string host;
    int port = 0;
    bool admitted = false;
    std::uint64_t count = 0;
};

/// A finished run. Its events are in a tally beside it, and its changes in the RecordStore.
struct RunRecord {
    static constexpr std::size_t keptRows = 2000;
    static constexpr std::size_t keptHosts = 1000;
    static constexpr std::size_t keptOutput = std::size_t{256} * 1024;

    std::string title; ///< the command, without secrets
    std::chrono::system_clock::time_point started;
    Watch watch = Watch::Skeleton;
    RunResult result;
    std::vector<std::string> notices;
    std::string output; ///< its end, without secrets

    std::string id;     ///< empty unless it is recorded
    std::string digest; ///< of its policy
    std::vector<HostUse> hosts;
    bool filesRecorded = false;
    std::size_t changeCount = 0;      ///< of the rows that changeRows gives
    std::vector<std::string> notKept; ///< the first few directories that undo cannot bring back

    /// Counts a connection among the hosts. Other events are ignored.
    void noteHost(const AccessEvent& event, std::uint64_t times = 1);
};

/// Two lines of JSON: all that a list of runs shows, and then the rest. Refusals are kept before other rows.
std::string formatRunLog(const RunRecord& record, const AccessTally& tally);

/// Adds the run's events to `tally`. Without one, it reads only what a list shows. Throws for a damaged file.
RunRecord readRunLog(const std::string& file, AccessTally* tally);

} // namespace grantscope
