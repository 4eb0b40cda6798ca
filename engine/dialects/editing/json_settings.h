#pragma once

#include "engine/base/json.h"

#include <functional>

// Edits of a JSON settings file that keep its other keys, comments and layout. Both throw InputError.
namespace grantscope {

/// Objects merge by key, lists gain the items that they lack, and any other value is replaced.
std::string withJsonMerged(std::string text, const std::string& file, const Json& additions);

/// Without the strings for which `unwanted` holds, in the list that the keys lead to.
std::string withoutJsonStrings(std::string text, const std::string& file,
                               const std::vector<std::string>& keys,
                               const std::function<bool(const std::string&)>& unwanted);

} // namespace grantscope
