#include "engine/review/reach_walk.h"

namespace grantscope {

void ReachWalk::walk(const std::string& realDirectory, const Visitor& visit) {
    struct Region {
        Reach reach;
        bool varies;
    };
    walk_.walk(realDirectory, Region{policy_.reachAt(realDirectory), policy_.variesBeneath(realDirectory)},
               [&](const TreeEntry& entry, const Region& around) -> std::optional<Region> {
                   WalkedEntry walked{entry, around.reach};
                   if (around.varies) {
                       const std::string path = entry.path();
                       walked.reach = policy_.reachAt(path);
                       walked.varies = entry.isDirectory() && policy_.variesBeneath(path);
                   }
                   if (!visit(walked) || !entry.isDirectory())
                       return std::nullopt;
                   return Region{walked.reach, walked.varies};
               });
}

} // namespace grantscope
