#include "engine/policy/rules/rule.h"

#include "engine/base/paths.h"

#include <array>

namespace grantscope {

std::string Rule::patternBase() const {
    return tidyPath(real.substr(0, real.size() - pattern->text().size()));
}

bool Rule::covers(std::string_view realPath) const {
    if (!isPattern())
        return isWithin(realPath, real);
    const std::string base = patternBase();
    return isWithin(realPath, base) && pattern->isMatch(pattern->along(realPath.substr(base.size())));
}

bool Rule::mayMatchBeneath(std::string_view realPath) const {
    const std::string base = patternBase();
    return isWithin(realPath, base) ? pattern->along(realPath.substr(base.size())) != 0
                                    : isWithin(base, realPath);
}

void Rule::ignore(std::string why) {
    state = RuleState::Ignored;
    whyIgnored = std::move(why);
}

std::string_view nameOf(RuleKind kind) {
    constexpr std::array names{"read",        "write",        "deny",          "deny write", "limit read",
                               "limit write", "read ceiling", "write ceiling", "remark"};
    return names.at(static_cast<std::size_t>(kind));
}

std::string_view nameOf(RuleState state) {
    constexpr std::array names{"active", "matches nothing", "ignored"};
    return names.at(static_cast<std::size_t>(state));
}

} // namespace grantscope
