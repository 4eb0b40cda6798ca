#pragma once

#include "engine/base/files.h"

#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace grantscope {

struct FollowedLink {
    std::string location; ///< where the link itself lies, as a real path
    std::string target;   ///< its text
    bool last = false;    ///< nothing of the path was left after it
};

struct Resolution {
    std::string path; ///< real; for a loop, the link at which resolving stopped
    std::vector<FollowedLink> links;
    bool loops = false;
};

using LinkReader = std::function<std::optional<std::string>(const std::string&)>;

/// Follows links as the kernel would, and goes on by name through what does not exist.
Resolution resolvePath(std::string_view absolutePath, const LinkReader& readLink = linkTarget);

std::string realPath(std::string_view absolutePath);

/// The same path without `..`, unless a link comes before one: whether to trust that is the policy's to say.
std::string withoutParentSteps(const std::string& absolutePath);

} // namespace grantscope
