#pragma once

#include <map>
#include <string>
#include <string_view>

namespace grantscope {

/// A text in TOML 1.1, put as TOML 1.0 for a parser that knows only that. Inline tables are joined into one
/// line, without comments or a last comma, and the escapes `\e` and `\xHH` are written out.
class OlderToml {
public:
    /// A line and a column of characters, from 1.
    using Position = std::pair<int, int>;

    explicit OlderToml(std::string_view newer);

    const std::string& text() const { return text_; }
    /// Where a position of text() lies in the original.
    Position originOf(Position position) const;

private:
    void copy(std::size_t bytes);
    void replace(std::size_t bytes, std::string_view with);
    void copyString();

    std::string_view rest_;
    std::string text_;
    Position read_{1, 1}, written_{1, 1};
    std::map<Position, Position> origins_{{{0, 0}, {0, 0}}}; ///< after each replacement
};

} // namespace grantscope
