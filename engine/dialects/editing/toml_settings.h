#pragma once

#include "engine/dialects/reading/setting.h"

#include <functional>

// Edits of a TOML settings file that keep its other keys, comments and layout. They work line by line, and
// throw InputError for a table that is written so that they cannot, such as one of dotted keys.
namespace grantscope {

using TomlKeys = std::vector<std::string>;

struct TomlEntry {
    std::string key;
    std::string value; ///< as TOML: a quoted string or a flag
};

/// With these values in the table, which is added if it is absent.
std::string withTomlEntries(const std::string& text, const std::string& file, const TomlKeys& table,
                            const std::vector<TomlEntry>& entries);

/// Without the table's strings and flags for which `unwanted` holds.
std::string withoutTomlEntries(const std::string& text, const std::string& file, const TomlKeys& table,
                               const std::function<bool(const Setting&)>& unwanted);

} // namespace grantscope
