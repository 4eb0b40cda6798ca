#include "engine/policy/reach_walk.h"

#include "engine/base/paths.h"

#include <deque>

namespace grantscope {

std::string WalkedEntry::path() const {
    return joinPath(directory, entry.name);
}

bool ReachWalk::proceeds() {
    stopped_ = stopped_ || (progress_ && !progress_(seen_));
    return !stopped_;
}

void ReachWalk::walk(const std::string& realDirectory, const Visitor& visit) {
    struct Pending {
        std::string path;
        Reach reach;
        bool varies;
    };
    std::deque<Pending> pending{
        {realDirectory, policy_.reachAt(realDirectory), policy_.variesBeneath(realDirectory)}};
    for (; !pending.empty() && proceeds(); pending.pop_front()) {
        const Pending& directory = pending.front();
        const std::optional<DirectoryEntries> entries = tryListDirectory(directory.path);
        if (!entries) {
            if (directory.reach != Reach::None)
                unlisted_.push_back(directory.path);
            continue;
        }
        for (const DirectoryEntry& entry : *entries) {
            if (++seen_ % 1024 == 0 && !proceeds())
                return;
            const bool isDirectory = entry.kind == FileKind::Directory;
            WalkedEntry walked{directory.path, entry, directory.reach};
            if (directory.varies) {
                const std::string path = walked.path();
                walked.reach = policy_.reachAt(path);
                walked.varies = isDirectory && policy_.variesBeneath(path);
            }
            if (visit(walked) && isDirectory)
                pending.push_back({walked.path(), walked.reach, walked.varies});
        }
    }
}

} // namespace grantscope
