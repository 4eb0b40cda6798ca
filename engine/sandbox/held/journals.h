#pragma once

#include "engine/base/machine.h"
#include "engine/sandbox/held/baseline.h"
#include "engine/sandbox/protocol/held_messages.h"

// The journals of all runs that are under way, or were killed whole. A run's processes hold a lock on theirs.
namespace grantscope {

/// Where the workspace's held changes are, a folder for each run.
std::string heldFolderOf(const Machine& machine, const std::string& workspace);

/// In memory alone if it cannot be written to disk.
protocol::HoldBackAtTheEnd startJournal(const Machine& machine, Baseline& baseline);

/// Those of the runs that are under way.
std::vector<Baseline> baselinesUnderWay(const Machine& machine);

/// Holds back what the runs that were killed whole have left in place. Gives what to tell the operator.
std::vector<std::string> finishKilledRuns(const Machine& machine);

/// Keeps the runs that are under way from taking an accepted file for their own change.
void tellRunsUnderWay(const Machine& machine, const WatchedFile& accepted);

/// One line that names what waits, if anything does, and one for each problem.
std::vector<std::string> describeHeldBack(const Machine& machine, const std::string& workspace,
                                          const protocol::HeldBack& held, const std::string& id = {});

/// Whether it is that line, of the run itself. A front end that lists the waiting files can leave it out.
bool namesWaitingChanges(std::string_view notice);

} // namespace grantscope
