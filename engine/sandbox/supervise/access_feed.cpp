#include "engine/sandbox/supervise/access_feed.h"

#include "engine/sandbox/network/run_network.h"
#include "engine/sandbox/trace/traced_event.h"

#include <cerrno>

namespace grantscope {

AccessFeed::AccessFeed(const PreparedRun& run, const RunObserver& observer, RunNetwork& network)
    : policy_(run.policy), observer_(observer), network_(network), offline_(run.request.offline),
      parser_(run.plan.directory, [this](const TracedAccess& access) { takeTraced(access); }) {}

AccessEvent AccessFeed::eventOf(protocol::Attempted attempt) const {
    const bool absent = attempt.operation == Operation::Lookup && attempt.error != EACCES;
    AccessEvent event{.time = std::chrono::system_clock::now(),
                      .pid = attempt.pid,
                      .program = std::move(attempt.program),
                      .operation = attempt.operation,
                      .access = attempt.makesFile ? Access::Write : accessOf(attempt.operation),
                      .path = std::move(attempt.path),
                      .outcome = absent ? Outcome::Absent : Outcome::Refused,
                      .error = attempt.error,
                      .narrowed = attempt.error == 0,
                      .startedBy = std::move(attempt.startedBy)};
    // The kernel has followed the links already.
    const Ruling ruling = policy_->judgeReal(event.path, event.access);
    event.reason = ruling.reason;
    event.rule = ruling.rule != nullptr ? ruling.rule->path : std::string();
    event.expected = policy_->expects(event.path);
    return event;
}

void AccessFeed::take(protocol::Attempted attempt) const {
    if (observer_.onEvent)
        observer_.onEvent(eventOf(std::move(attempt)));
}

Descriptor AccessFeed::openTrace() {
    network_.leaveLoopbackToTrace();
    return trace_.openPipe([this](std::string_view bytes) { parser_.feed(bytes); });
}

void AccessFeed::takeDirectConnection(TracedAccess access) const {
    const Endpoint endpoint = Endpoint::parse(access.path);
    if (access.error == ECONNREFUSED && network_.hasJudged(endpoint))
        return;
    if (access.error == EINPROGRESS && network_.missesOurServer(endpoint))
        access.error = ECONNREFUSED;
    if (std::optional<AccessEvent> event = tracedEvent(*policy_, access)) {
        if (offline_)
            event->reason = Reason::Offline;
        observer_.onEvent(*event);
    }
}

void AccessFeed::takeTraced(const TracedAccess& access) const {
    if (access.firstProcess)
        return; // that is init
    if (observer_.onTracedAccess)
        observer_.onTracedAccess(access);
    if (observer_.onEvent && access.isAddress)
        return takeDirectConnection(access);
    if (observer_.onEvent)
        if (std::optional<AccessEvent> event = tracedEvent(*policy_, access)) {
            event->expected = policy_->expects(event->path);
            observer_.onEvent(*event);
        }
}

void AccessFeed::finish() {
    trace_.drain();
    parser_.finish();
}

} // namespace grantscope
