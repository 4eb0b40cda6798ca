#pragma once

#include <QString>
#include <cstdint>
#include <deque>
#include <vector>

namespace grantscope {

struct TerminalColour {
    enum Kind : std::uint8_t { Default, Numbered, Exact };

    Kind kind = Default;
    std::uint8_t red = 0; ///< or the number, below 16
    std::uint8_t green = 0;
    std::uint8_t blue = 0;

    bool operator==(const TerminalColour&) const = default;
};

struct TerminalPen {
    TerminalColour foreground;
    TerminalColour background;
    bool bold : 1 = false;
    bool italic : 1 = false;
    bool underline : 1 = false;
    bool strike : 1 = false;
    bool reverse : 1 = false;

    bool operator==(const TerminalPen&) const = default;
};

struct TerminalCell {
    static constexpr char32_t rightHalf = ~char32_t{0}; ///< of a wide character

    char32_t character = 0; ///< 0 where nothing was written
    char32_t mark = 0;      ///< one that combines with it
    TerminalPen pen;

    QString text() const;
};

struct TerminalLine {
    std::vector<TerminalCell> cells; ///< only as far as was written
    bool wraps = false;              ///< its text goes on in the next line
};

/// Lines count from the first that was ever shown, so that a place stays put while the screen scrolls.
struct TerminalPlace {
    std::int64_t line = 0;
    int column = 0;

    // NOLINTNEXTLINE(modernize-use-nullptr): Clang 14 takes the comparison with 0 for a pointer
    auto operator<=>(const TerminalPlace&) const = default;
};

/// What a terminal shows, and the lines that have scrolled off it. Rows count from the top of the screen.
/// Whatever lies outside the screen is ignored.
class TerminalGrid {
public:
    static constexpr std::size_t keptLines = 10'000;

    struct Area {
        int top, bottom, left, right; ///< the last row and column are not included
    };

    TerminalGrid(int rows, int columns);

    int rows() const { return rows_; }
    int columns() const { return columns_; }

    void put(int row, int column, const TerminalCell& cell);
    void markWrapped(int row);
    void erase(Area area, TerminalColour background);
    /// Moves the content up and left, or for negative numbers down and right.
    void scroll(Area area, int up, int left, TerminalColour background);

    /// The screen of full-screen programs, which has no past.
    void showAlternate(bool shown);
    bool showsAlternate() const { return !alternate_.empty(); }

    /// Wraps the lines anew. Gives where the cursor's cell has gone.
    std::pair<int, int> resize(int rows, int columns, int cursorRow, int cursorColumn);

    std::int64_t firstLine() const { return showsAlternate() ? screenLine() : dropped_; }
    std::int64_t screenLine() const { return dropped_ + std::ssize(lines_) - rows_; }
    std::int64_t droppedLines() const { return dropped_; }

    /// An empty one for a line that is not there.
    const TerminalLine& line(std::int64_t number) const;
    QString text(TerminalPlace from, TerminalPlace to) const;

private:
    TerminalLine& lineAt(int row);
    void scrollIntoThePast(int bottom);

    int rows_;
    int columns_;
    std::deque<TerminalLine> lines_; ///< the last of them are the screen
    std::vector<TerminalLine> alternate_;
    std::int64_t dropped_ = 0;
};

} // namespace grantscope
