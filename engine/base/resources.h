#pragma once

#include <span>
#include <string_view>

namespace grantscope {

/// A file of resources/, compiled in so that no run can rewrite it.
struct Resource {
    std::string_view name; ///< such as `presets/user_temp.json`
    std::string_view bytes;
};

std::span<const Resource> allResources();

/// Throws if there is none of that name.
std::string_view resource(std::string_view name);

} // namespace grantscope
