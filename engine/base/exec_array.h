#pragma once

#include <string>
#include <vector>

namespace grantscope {

/// A null-terminated array for exec. It points into `strings`.
inline std::vector<char*> execArray(const std::vector<std::string>& strings) {
    std::vector<char*> pointers;
    pointers.reserve(strings.size() + 1);
    for (const std::string& text : strings)
        pointers.push_back(const_cast<char*>(text.c_str()));
    pointers.push_back(nullptr);
    return pointers;
}

} // namespace grantscope
