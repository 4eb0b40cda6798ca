#include "engine/sandbox/event.h"

#include "engine/policy/policy.h"

#include <array>
#include <ctime>
#include <fmt/chrono.h>

namespace grantscope {

std::string_view nameOf(Outcome outcome) {
    constexpr std::array names{"refused", "absent", "admitted"};
    return names.at(static_cast<std::size_t>(outcome));
}

void judgeEvent(const Policy& policy, AccessEvent& event) {
    const Ruling ruling = policy.judge(event.path, event.access);
    event.reason = ruling.reason;
    event.rule = ruling.rule != nullptr ? ruling.rule->path : std::string();
}

Json toJson(const AccessEvent& event) {
    const auto sinceEpoch =
        std::chrono::duration_cast<std::chrono::milliseconds>(event.time.time_since_epoch());
    const std::tm utc = fmt::gmtime(std::chrono::system_clock::to_time_t(event.time));
    return {{"time", fmt::format("{:%FT%T}.{:03}Z", utc, sinceEpoch.count() % 1000)},
            {"pid", event.pid},
            {"program", event.program},
            {"operation", event.operation},
            {"path", event.path},
            {"outcome", nameOf(event.outcome)},
            {"reason", nameOf(event.reason)},
            {"rule", event.rule.empty() ? Json() : Json(event.rule)}};
}

} // namespace grantscope
