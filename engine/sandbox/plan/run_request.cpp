#include "engine/sandbox/plan/run_request.h"

#include <array>

namespace grantscope {

std::string_view nameOf(Watch watch) {
    constexpr std::array names{"skeleton", "trace", "off"};
    return names.at(static_cast<std::size_t>(watch));
}

std::optional<Watch> watchNamed(std::string_view name) {
    for (const Watch watch : {Watch::Skeleton, Watch::Trace, Watch::Off})
        if (nameOf(watch) == name)
            return watch;
    return std::nullopt;
}

} // namespace grantscope
