#include "engine/policy/review/reach.h"

#include <array>

namespace grantscope {

std::string_view nameOf(Reach reach) {
    constexpr std::array names{"none", "read", "write"};
    return names.at(static_cast<std::size_t>(reach));
}

Reach reachAt(const Policy& policy, std::string_view realPath) {
    const RuleTree& tree = policy.tree();
    if (!tree.judge(realPath, Access::Read).admitted())
        return Reach::None;
    const Ruling write = tree.judge(realPath, Access::Write);
    const Standing& standing = tree.nearest(realPath).standing;
    const bool entriesWritable =
        write.reason == Reason::Split && standing.writer != nullptr && standing.writeLimit == nullptr;
    return write.admitted() || entriesWritable ? Reach::Write : Reach::Read;
}

} // namespace grantscope
