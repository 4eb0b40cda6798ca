#include "engine/review/snapshot/machine_snapshot.h"

#include <algorithm>
#include <chrono>
#include <fmt/chrono.h>
#include <re2/re2.h>

namespace grantscope {

bool SnapshotFinding::isUnknown() const {
    return check == "unexamined" || check == "unmeasured";
}

bool SnapshotFinding::isOfSecret() const {
    return check == "exposed-credential" || check == "secret-file" || check == "hidden-secret" ||
           check == "unmeasured";
}

bool SnapshotFinding::isAcceptedAt(std::time_t time) const {
    return acceptance && snapshotDayText(time) <= acceptance->until;
}

std::string MachineSnapshot::owner() const {
    return user + '@' + machine;
}

const SnapshotSandbox* MachineSnapshot::sandboxNamed(std::string_view name) const {
    const auto found = std::ranges::find(sandboxes, name, &SnapshotSandbox::name);
    return found != sandboxes.end() ? &*found : nullptr;
}

std::string snapshotTimeText(std::time_t time) {
    return fmt::format("{:%FT%TZ}", fmt::gmtime(time));
}

std::string snapshotDayText(std::time_t time) {
    return fmt::format("{:%F}", fmt::localtime(time));
}

std::optional<std::time_t> parseSnapshotTime(std::string_view text) {
    static const RE2 dayForm(R"(([12]\d{3})-(\d\d)-(\d\d)(.*))");
    static const RE2 clockForm(R"([T ]([01]\d|2[0-3]):([0-5]\d):([0-5]\d)(?:\.\d+)?(Z|[+-][01]\d:?[0-5]\d))");
    int year = 0;
    unsigned month = 0;
    unsigned day = 0;
    std::string clock;
    if (!RE2::FullMatch({text.data(), text.size()}, dayForm, &year, &month, &day, &clock) ||
        !std::chrono::year_month_day(std::chrono::year(year), std::chrono::month(month),
                                     std::chrono::day(day))
             .ok())
        return std::nullopt;
    std::tm parts{};
    parts.tm_year = year - 1900;
    parts.tm_mon = static_cast<int>(month) - 1;
    parts.tm_mday = static_cast<int>(day);
    parts.tm_isdst = -1;
    if (clock.empty())
        return std::mktime(&parts);
    std::string zone;
    if (!RE2::FullMatch(clock, clockForm, &parts.tm_hour, &parts.tm_min, &parts.tm_sec, &zone))
        return std::nullopt;
    if (zone != "Z")
        parts.tm_min -= (zone.front() == '-' ? -1 : 1) *
                        (std::stoi(zone.substr(1, 2)) * 60 + std::stoi(zone.substr(zone.size() - 2)));
    return ::timegm(&parts);
}

} // namespace grantscope
