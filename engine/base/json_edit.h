#pragma once

#include "engine/base/json_source.h"

#include <set>

// Edits to the text of a JSON file that keep its comments, layout and line ends.
namespace grantscope {

/// The text with more elements at the end of an array, or more `"key": value` at the end of an object.
std::string withJsonItems(std::string text, const JsonNode& container, const std::vector<std::string>& items);

/// The text without these elements of an array. Comments stay, even those inside the element.
std::string withoutJsonItems(std::string text, const JsonNode& array, const std::set<std::size_t>& indexes);

} // namespace grantscope
