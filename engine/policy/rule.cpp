#include "engine/policy/rule.h"

#include <array>

namespace grantscope {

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
