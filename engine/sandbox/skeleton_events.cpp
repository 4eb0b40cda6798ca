#include "engine/sandbox/skeleton_events.h"

#include "engine/policy/policy.h"
#include "engine/sandbox/protocol.h"

namespace grantscope {
namespace {

Access accessOfSkeletonOperation(std::string_view operation) {
    if (operation == "create" || operation == "remove" || operation == "rename")
        return Access::Entry;
    return operation == "write" || operation == "test-write" ? Access::Write : Access::Read;
}

} // namespace

void SkeletonEvents::feed(std::string_view bytes) {
    pending_ += bytes;
    protocol::FieldReader reader(pending_);
    std::size_t unread = pending_.size();
    AccessEvent event{.time = std::chrono::system_clock::now()};
    for (;; unread = reader.rest().size()) {
        event.operation = reader.take();
        event.error = reader.takeNumber();
        event.pid = reader.takeNumber();
        event.program = reader.take();
        event.path = reader.take();
        if (!reader.complete())
            break;
        event.access = accessOfSkeletonOperation(event.operation);
        event.outcome =
            event.operation == "lookup" && event.error != EACCES ? Outcome::Absent : Outcome::Refused;
        event.narrowed = event.error == 0;
        // The kernel has followed the links already.
        const Ruling ruling = policy_.judgeReal(event.path, event.access);
        event.reason = ruling.reason;
        event.rule = ruling.rule != nullptr ? ruling.rule->path : std::string();
        sink_(event);
    }
    pending_.erase(0, pending_.size() - unread);
}

} // namespace grantscope
