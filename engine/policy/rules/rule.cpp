#include "engine/policy/rules/rule.h"

#include "engine/base/paths.h"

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
    switch (kind) {
    case RuleKind::Read:
        return "read";
    case RuleKind::Write:
        return "write";
    case RuleKind::Deny:
        return "deny";
    case RuleKind::DenyWrite:
        return "deny write";
    case RuleKind::LimitRead:
        return "limit read";
    case RuleKind::LimitWrite:
        return "limit write";
    case RuleKind::CeilingRead:
        return "read ceiling";
    case RuleKind::CeilingWrite:
        return "write ceiling";
    case RuleKind::Remark:
        return "remark";
    }
    return {};
}

std::string_view nameOf(RuleState state) {
    switch (state) {
    case RuleState::Active:
        return "active";
    case RuleState::Missing:
        return "matches nothing";
    case RuleState::Ignored:
        return "ignored";
    }
    return {};
}

} // namespace grantscope
