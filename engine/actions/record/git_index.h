#pragma once

#include <string_view>

namespace grantscope {

/// Whether two Git index files stage the same content. A mere `git status` rewrites the index with fresh file
/// times, which is no edit of the operator's. False if either cannot be understood.
bool stageTheSame(std::string_view index, std::string_view other);

} // namespace grantscope
