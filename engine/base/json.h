#pragma once

#include <nlohmann/json.hpp>
#include <string>

namespace grantscope {

/// For what we write: keys stay in the order in which they were added.
using Json = nlohmann::ordered_json;

/// Bytes that are not UTF-8 become U+FFFD. With a negative indent the result is one line.
std::string dumpJson(const Json& value, int indent = 2);

/// The cause in an exception of the JSON parser, without its id and position.
std::string jsonErrorCause(const std::exception& error);

} // namespace grantscope
