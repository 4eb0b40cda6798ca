#include "engine/sandbox/events/event.h"

#include "engine/policy/policy.h"

#include <ctime>
#include <fmt/chrono.h>

namespace grantscope {

std::string_view nameOf(Outcome outcome) {
    switch (outcome) {
    case Outcome::Refused:
        return "refused";
    case Outcome::Absent:
        return "absent";
    case Outcome::Admitted:
        return "admitted";
    }
    return {};
}

Access accessOf(Operation operation) {
    if (operation == Operation::Create || operation == Operation::Remove || operation == Operation::Rename)
        return Access::Entry;
    return operation == Operation::Write || operation == Operation::TestWrite ? Access::Write : Access::Read;
}

void judgeEvent(const Policy& policy, AccessEvent& event) {
    const Ruling ruling = policy.judge(event.path, event.access);
    event.reason = ruling.reason;
    event.rule = ruling.rule != nullptr ? ruling.rule->path : std::string();
}

std::string timeStamp(std::chrono::system_clock::time_point time) {
    const auto sinceEpoch = std::chrono::duration_cast<std::chrono::milliseconds>(time.time_since_epoch());
    return fmt::format("{:%FT%T}.{:03}Z", fmt::gmtime(std::chrono::system_clock::to_time_t(time)),
                       sinceEpoch.count() % 1000);
}

Json toJson(const AccessEvent& event) {
    Json json{{"time", timeStamp(event.time)},  {"pid", event.pid},
              {"program", event.program},       {"operation", nameOf(event.operation)},
              {"path", event.subject()},        {"outcome", nameOf(event.outcome)},
              {"reason", nameOf(event.reason)}, {"rule", event.rule.empty() ? Json() : Json(event.rule)},
              {"started_by", event.startedBy}};
    if (event.fromOutput)
        json["from_output"] = true;
    if (event.endpoint)
        json.update({{"host", event.endpoint->host}, {"port", event.endpoint->port}});
    if (event.endpoint && !event.endpoint->address.empty())
        json["address"] = event.endpoint->address;
    return json;
}

} // namespace grantscope
