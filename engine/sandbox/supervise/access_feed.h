#pragma once

#include "engine/base/byte_source.h"
#include "engine/sandbox/protocol/launcher_messages.h"
#include "engine/sandbox/supervise/run.h"
#include "engine/sandbox/trace/trace_parser.h"

namespace grantscope {

class RunNetwork;

/// Turns what the skeleton or strace saw into judged events for the observer.
class AccessFeed {
public:
    AccessFeed(const PreparedRun& run, const RunObserver& observer, RunNetwork& network);

    AccessEvent eventOf(protocol::Attempted attempt) const;
    void take(protocol::Attempted attempt) const;

    /// After a grant during the run.
    void judgeBy(PolicyPtr policy) { policy_ = std::move(policy); }

    /// Gives the descriptor to which strace is to write.
    Descriptor openTrace();

    void watch(PollSet& set) { trace_.watch(set); }
    void finish();

private:
    void takeTraced(const TracedAccess& access) const;
    void takeDirectConnection(TracedAccess access) const;

    PolicyPtr policy_;
    const RunObserver& observer_;
    RunNetwork& network_;
    bool offline_;
    TraceParser parser_;
    ByteSource trace_;
};

} // namespace grantscope
