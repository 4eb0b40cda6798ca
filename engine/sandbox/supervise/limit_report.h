#pragma once

#include "engine/sandbox/protocol/init_messages.h"
#include "engine/sandbox/protocol/run_result.h"

#include <sys/types.h>

namespace grantscope {

/// Has the kernel end this process, and all that it starts from now on, before any other when memory runs
/// out.
void sacrificeWhenMemoryRunsOut(pid_t launcher);

/// How many processes the kernel has ended for lack of memory since the machine started.
long killsForMemory();

/// Gathers the limits that a command met, and puts them into its result.
class LimitReport {
public:
    explicit LimitReport(const RunLimits& limits, long killsBefore = killsForMemory())
        : limits_(limits), killsBefore_(killsBefore) {}

    void take(const protocol::ReachedLimit& news) { reached_.push_back(news); }
    void explain(RunResult& result) const;

private:
    RunLimits limits_;
    long killsBefore_;
    std::vector<protocol::ReachedLimit> reached_;
};

} // namespace grantscope
