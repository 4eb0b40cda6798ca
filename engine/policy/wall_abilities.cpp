#include "engine/policy/wall_abilities.h"

namespace grantscope {

const WallAbilities& abilitiesOf(WallChoice wall) {
    static const WallAbilities namespaces{.title = "the wall of namespaces",
                                          .masks = true,
                                          .layers = true,
                                          .makesUpPaths = true,
                                          .judgesEachStep = true,
                                          .carriesHosts = true};
    static const WallAbilities landlock{
        .title = "the Landlock wall",
        .losses = {
            "Git's hooks and configuration are writable, and a denial inside the workspace stops the run",
            "a run can change the modes and times of your other files, and see your processes' command lines",
            "there is no network, not even allowed hosts or a loopback",
            "there is no private /tmp (TMPDIR leads to a new directory), no /dev/shm and no new terminal",
            "caches are cold, nothing can be asked during a run, and there is no census"}};
    return wall == WallChoice::Landlock ? landlock : namespaces;
}

} // namespace grantscope
