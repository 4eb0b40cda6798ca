#include "engine/review/home_shares.h"

#include "engine/base/paths.h"

#include <algorithm>

namespace grantscope {

void FolderShare::add(Reach reach) {
    ++files;
    readable += reach != Reach::None ? 1 : 0;
    writable += reach == Reach::Write ? 1 : 0;
}

void measureHome(const PolicyView& policy, const ShareReceiver& receive, const WalkProgress& progress) {
    const Machine& machine = policy.machine();
    ReachWalk walk(policy, progress);
    FolderShare loose{machine.home()};
    std::vector<std::string> open;
    std::vector<std::string> closed;
    walk.walk(machine.realHome(), [&](const WalkedEntry& walked) {
        if (walked.entry.kind == FileKind::Directory)
            (walked.reach != Reach::None || walked.varies ? open : closed).push_back(walked.entry.name);
        else if (walked.entry.kind != FileKind::Link)
            loose.add(walked.reach);
        return false;
    });
    std::vector<std::string> folders = std::move(open);
    std::ranges::move(closed, std::back_inserter(folders));
    receive(loose, folders.size() + 1);

    for (const std::string& name : folders) {
        FolderShare share{joinPath(machine.home(), name)};
        walk.walk(joinPath(machine.realHome(), name), [&share](const WalkedEntry& walked) {
            if (walked.entry.kind != FileKind::Directory && walked.entry.kind != FileKind::Link)
                share.add(walked.reach);
            return true;
        });
        if (walk.stopped())
            return;
        receive(share, folders.size() + 1);
    }
}

} // namespace grantscope
