#include "engine/sandbox/plan/run_request.h"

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

} // namespace grantscope
