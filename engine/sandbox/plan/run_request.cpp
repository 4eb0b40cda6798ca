#include "engine/sandbox/plan/run_request.h"

#include <fmt/chrono.h>

namespace grantscope {

std::string_view nameOf(Watch watch) {
    switch (watch) {
    case Watch::Skeleton:
        return "skeleton";
    case Watch::Trace:
        return "trace";
    case Watch::Off:
        return "off";
    }
    return {};
}

std::optional<Watch> watchNamed(std::string_view name) {
    for (const Watch watch : {Watch::Skeleton, Watch::Trace, Watch::Off})
        if (nameOf(watch) == name)
            return watch;
    return std::nullopt;
}

std::string runIdAt(std::chrono::system_clock::time_point started) {
    const std::int64_t time =
        std::chrono::floor<std::chrono::microseconds>(started.time_since_epoch()).count();
    return fmt::format("{:%Y%m%dT%H%M%S}.{:06}", fmt::gmtime(std::time_t{time / 1'000'000}),
                       time % 1'000'000);
}

} // namespace grantscope
