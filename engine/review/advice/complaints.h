#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace grantscope {

/// A line of a command's output that tells of something going wrong.
struct Complaint {
    std::string line;    ///< without colours
    std::string context; ///< the few lines before it, where some tools name the path
    bool isNearEnd = false;
};

/// Those in the end of the output, the last first.
std::vector<Complaint> complaintsIn(std::string_view output);

/// What in the text could be a path: quoted words, and words with a slash.
std::vector<std::string> pathsNamedIn(std::string_view text);

} // namespace grantscope
