#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace grantscope {

/// The path with what changes from run to run, such as a UUID or a date, replaced by a marker, and without a
/// trailing slash. Nothing if that is the path itself.
std::optional<std::string> stableCensusName(std::string_view path);

/// The same for a program, whose name may also end in the hash that Cargo gives a test.
std::string stableProgramName(const std::string& name);

} // namespace grantscope
