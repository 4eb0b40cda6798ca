#pragma once

#include "engine/base/json_source.h"

// Edits to the text of a JSON file that keep its comments, layout and line ends.
namespace grantscope {

/// The text with `item` as the last element of an array, or the last `"key": value` of an object.
std::string withJsonItem(std::string text, const JsonNode& container, std::string_view item);

/// The text without one element of an array. Comments stay, even those inside the element.
std::string withoutJsonItem(std::string text, const JsonNode& array, std::size_t index);

} // namespace grantscope
