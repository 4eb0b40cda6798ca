#pragma once

#include "engine/dialects/reading/reading.h"

namespace grantscope {

/// A value of a JSON or TOML file, with its place.
struct Setting {
    enum class Type { Other, Flag, Number, Text, List, Table };

    Type type = Type::Table;
    std::string key;               ///< of a table's member
    std::string text;              ///< of a text, a number or a flag
    std::vector<Setting> children; ///< of a list or table, in the order of the file
    Place place;

    /// Null if there is none. Of a key that is given twice, the last counts.
    const Setting* member(std::string_view name) const;
    /// The same down a path such as `filesystem.denyRead`.
    const Setting* find(std::string_view dottedPath) const;
    /// The items or members there; none if it is absent.
    const std::vector<Setting>& itemsAt(std::string_view dottedPath) const;
    bool isTrue(std::string_view dottedPath) const;
    /// The text there; empty if it is absent.
    std::string_view textAt(std::string_view dottedPath) const;
    /// Takes out what is there, and gives it.
    std::optional<Setting> take(std::string_view dottedPath);
};

/// Throws InputError for bad syntax. It takes comments, which firstJsonComment finds.
Setting parseJsonSettings(std::string_view text, const std::string& file);

/// In a text that parses. The programs that read JSON settings allow none.
std::optional<Place> firstJsonComment(std::string_view text, const std::string& file);

/// Reads TOML 1.1, as Codex does. Throws InputError for bad syntax.
Setting parseTomlSettings(std::string_view text, const std::string& file);

/// The text in double quotes, escaped as both JSON and TOML want it.
std::string quotedSetting(std::string_view text);

} // namespace grantscope
