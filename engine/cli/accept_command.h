#pragma once

#include "engine/actions/project_state.h"
#include "engine/cli/command.h"

namespace grantscope::cli {

struct AcceptRequest {
    std::string id;                 ///< or its start or end; empty for the last run
    std::vector<std::string> paths; ///< as typed
    bool dryRun = false;
    bool yes = false;
    bool discard = false;
};

/// `runs accept`. `recorded` need not have the run.
int acceptWaitingChanges(const Invocation& call, const ProjectState& project, std::vector<PastRun> recorded,
                         const AcceptRequest& request);

} // namespace grantscope::cli
