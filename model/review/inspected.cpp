#include "model/review/inspected.h"

#include "engine/review/sandbox_review.h"
#include "model/policy/preset_list.h"

namespace grantscope {

std::vector<Finding> Inspected::lint(const std::stop_token& stop) const {
    return foreign ? lintSandbox(*foreign, untilStopped(stop))
                   : lintPolicy(*own, specifications, untilStopped(stop));
}

PolicyReport Inspected::report(const std::string& preset, const std::stop_token& stop) const {
    const WalkProgress progress = untilStopped(stop);
    return makePolicyReport(foreign          ? sandboxSubject(foreign, progress)
                            : preset.empty() ? wholePolicySubject(own, specifications, progress)
                                             : presetSubject(*own, presetOfKey(*own, preset)),
                            progress);
}

} // namespace grantscope
