#pragma once

#include "engine/sandbox/events/access_tally.h"
#include "engine/sandbox/supervise/run.h"

// What is remembered about a workspace, under its slug in the state home.
namespace grantscope {

struct LastChoices {
    std::string command;
    Watch watch = Watch::Skeleton;
    bool readOnly = false;
    bool ask = false;
};

/// A finished run. Its events are in a tally beside it.
struct RunRecord {
    std::string title;
    std::chrono::system_clock::time_point started;
    Watch watch = Watch::Skeleton;
    RunResult result;
    std::vector<std::string> notices;
    std::string output; ///< its end
};

struct PastRun {
    std::string file;
    RunRecord record; ///< without the output
};

class ProjectState {
public:
    static constexpr std::size_t keptRuns = 20;
    static constexpr std::size_t keptRows = 2000;
    static constexpr std::size_t keptOutput = 256 * 1024;

    ProjectState(const Machine& machine, std::string_view workspace);

    /// The defaults if none are stored or they cannot be read.
    LastChoices lastChoices() const;
    void saveChoices(const LastChoices& choices) const;

    /// Keeps refusals before other rows, and removes the oldest runs past the limit.
    void saveRun(const RunRecord& record, const AccessTally& tally) const;

    /// Newest first, without those that cannot be read.
    std::vector<PastRun> pastRuns() const;

    /// Adds the run's events to `tally`. Throws for a damaged file.
    static RunRecord readRun(const std::string& file, AccessTally& tally);

private:
    void save(const std::string& name, const Json& content) const;
    std::vector<std::string> runFiles() const;

    Machine machine_;
    std::string directory_;
};

} // namespace grantscope
