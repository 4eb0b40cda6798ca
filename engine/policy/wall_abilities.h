#pragma once

#include "engine/policy/vocabulary.h"

#include <string>
#include <vector>

namespace grantscope {

/// What a wall can do. Code outside sandbox/walls asks this, and not which wall it is.
struct WallAbilities {
    std::string title; ///< for the middle of a sentence, such as `the Landlock wall`
    /// It can refuse a path inside a directory that it admits whole, and show a directory in part.
    bool masks = false;
    /// It can lay a private layer, which takes a run's writes, over a directory of the host's.
    bool layers = false;
    /// A run has its own /tmp, /dev and /proc, and can be given made-up paths such as /workspace.
    bool makesUpPaths = false;
    /// It judges each link and directory on the way to a path, and not only where the path ends.
    bool judgesEachStep = false;
    bool carriesHosts = false;       ///< a run can reach allowed hosts
    std::vector<std::string> losses; ///< what an operator gives up by choosing it, a phrase each

    bool isWeaker() const { return !losses.empty(); }
};

const WallAbilities& abilitiesOf(WallChoice wall);

} // namespace grantscope
