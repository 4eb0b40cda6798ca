#pragma once

#include "engine/policy/policy.h"

namespace grantscope {

/// What some grants would open, in a line, for an operator who is waiting.
struct BriefPreview {
    std::string text;
    bool needsCare = false; ///< it opens what looks like a secret, or more than could be looked through
};

/// Takes a fraction of a second, however much lies beneath the paths.
BriefPreview previewBriefly(const Policy& policy, const std::vector<std::string>& paths, Access access);

} // namespace grantscope
