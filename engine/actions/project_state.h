#pragma once

#include "engine/actions/record/run_log.h"

// What is remembered about a workspace, under its slug in the state home.
namespace grantscope {

struct LastChoices {
    std::string command;
    Watch watch = Watch::Skeleton;
    bool readOnly = false;
    bool ask = false;
    bool recorded = true; ///< never stored, so that every new window records
};

struct PastRun {
    std::string file;
    RunRecord record; ///< without the output and the hosts
};

class ProjectState {
public:
    ProjectState(const Machine& machine, std::string_view workspace);

    const Machine& machine() const { return machine_; }
    const std::string& workspace() const { return workspace_; }
    const std::string& directory() const { return directory_; }
    std::string logFolder() const { return directory_ + "/runs"; }

    /// Makes a folder of the state home, closed to other users, and the one for run logs.
    void makeFolder(const std::string& folder) const;

    /// The defaults if none are stored or they cannot be read.
    LastChoices lastChoices() const;
    /// The command loses its secrets.
    void saveChoices(const LastChoices& choices) const;

    /// Newest first.
    std::vector<std::string> runIds() const;
    /// The run's log, or where a new one goes.
    std::string runFile(const std::string& id) const;
    void removeRun(const std::string& id) const;

    /// Newest first, without those that cannot be read.
    std::vector<PastRun> pastRuns() const;

    /// Adds the run's events to `tally`. Throws for a damaged file.
    static RunRecord readRun(const std::string& file, AccessTally& tally);

private:
    Machine machine_;
    std::string workspace_;
    std::string directory_;
};

} // namespace grantscope
