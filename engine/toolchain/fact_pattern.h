#pragma once

#include <string>
#include <string_view>

namespace grantscope {

/// A specification's pattern is in the syntax of Rust's regex crate. This respells the forms that RE2 lacks:
/// `(?<name>`, `\u` escapes, the flag `u`, and the flag `x`, which then holds to the end of the pattern.
std::string patternForRe2(std::string_view pattern);

} // namespace grantscope
