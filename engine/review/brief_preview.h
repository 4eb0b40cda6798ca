#pragma once

#include "engine/policy/policy.h"

namespace grantscope {

/// What some grants would open, in a line, for an operator who is waiting.
struct BriefPreview {
    std::string text;
    /// It opens what looks like a secret, what the shell executes, or more than could be looked through.
    bool needsCare = false;
};

/// Takes a fraction of a second, however much lies beneath the paths.
BriefPreview previewBriefly(const Policy& policy, const std::vector<std::string>& paths, Access access);

} // namespace grantscope
