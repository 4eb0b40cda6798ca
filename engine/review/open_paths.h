#pragma once

#include "engine/policy/policy.h"

namespace grantscope {

/// A path that a rule opens, with all that lies beneath it and is not closed again.
struct OpenPath {
    std::string path;
    Reach reach = Reach::Read;
    std::string source;
    std::string why;
    std::vector<std::string> tools;
    bool exists = false;
    bool layered = false; ///< a run writes there too, to a private layer; `reach` is about the host's files
};

/// Those that exist come first, and of those, home's. A rule that is cancelled or ignored opens nothing.
std::vector<OpenPath> openPaths(const PolicyView& policy);

/// What exists inside an open path, and yet cannot be read or cannot be written.
std::vector<Decision> closedInside(const PolicyView& policy);

/// One preset by itself, under the operator's denials: no other preset, no grant and no workspace.
PolicyPtr presetAlone(const Policy& policy, Preset preset);

} // namespace grantscope
