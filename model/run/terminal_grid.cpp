#include "model/run/terminal_grid.h"

#include <algorithm>
#include <array>
#include <utility>

namespace grantscope {
namespace {

std::size_t asSize(int count) {
    return static_cast<std::size_t>(std::max(count, 0));
}

void extendLine(TerminalLine& line, int width) {
    if (line.cells.size() < asSize(width))
        line.cells.resize(asSize(width));
}

void appendWrapped(std::deque<TerminalLine>& lines, const std::vector<TerminalCell>& cells, int columns) {
    auto from = cells.begin();
    do {
        auto to = from + std::min<std::ptrdiff_t>(columns, cells.end() - from);
        if (to != cells.end() && to->character == TerminalCell::rightHalf && to - from > 1)
            --to;
        lines.push_back({{from, to}, to != cells.end()});
        from = to;
    } while (from != cells.end());
}

} // namespace

QString TerminalCell::text() const {
    if (character == rightHalf)
        return {};
    const std::array<char32_t, 2> both{character == 0 ? U' ' : character, mark};
    return QString::fromUcs4(both.data(), mark == 0 ? 1 : 2);
}

TerminalGrid::TerminalGrid(int rows, int columns) : rows_(rows), columns_(columns), lines_(asSize(rows)) {}

TerminalLine& TerminalGrid::lineAt(int row) {
    return showsAlternate() ? alternate_[asSize(row)] : lines_[lines_.size() - asSize(rows_ - row)];
}

void TerminalGrid::put(int row, int column, const TerminalCell& cell) {
    if (row < 0 || row >= rows_ || column < 0 || column >= columns_)
        return;
    TerminalLine& written = lineAt(row);
    extendLine(written, column);
    if (written.cells.size() == asSize(column))
        written.cells.push_back(cell);
    else
        written.cells[asSize(column)] = cell;
}

void TerminalGrid::markWrapped(int row) {
    if (row >= 0 && row < rows_)
        lineAt(row).wraps = true;
}

void TerminalGrid::erase(Area area, TerminalColour background) {
    const int left = std::clamp(area.left, 0, columns_);
    const int right = std::clamp(area.right, left, columns_);
    for (int row = std::max(area.top, 0); row < std::min(area.bottom, rows_); ++row) {
        TerminalLine& erased = lineAt(row);
        erased.wraps = erased.wraps && right < columns_;
        if (background.kind == TerminalColour::Default && asSize(right) >= erased.cells.size()) {
            erased.cells.resize(std::min(erased.cells.size(), asSize(left)));
            continue;
        }
        extendLine(erased, right);
        std::fill(erased.cells.begin() + left, erased.cells.begin() + right,
                  TerminalCell{.pen = {.background = background}});
    }
}

// The top line joins the past, and an empty one comes in above `bottom`.
void TerminalGrid::scrollIntoThePast(int bottom) {
    TerminalLine fresh;
    if (lines_.size() >= keptLines + asSize(rows_)) {
        fresh.cells = std::move(lines_.front().cells); // for its memory
        fresh.cells.clear();
        lines_.pop_front();
        ++dropped_;
    }
    lines_.insert(lines_.end() - (rows_ - bottom), std::move(fresh));
}

void TerminalGrid::scroll(Area area, int up, int left, TerminalColour background) {
    area = {std::max(area.top, 0), std::min(area.bottom, rows_), std::max(area.left, 0),
            std::min(area.right, columns_)};
    const int height = area.bottom - area.top;
    const int width = area.right - area.left;
    if (height <= 0 || width <= 0)
        return;
    up = std::clamp(up, -height, height);
    left = std::clamp(left, -width, width);
    if (up > 0 && area.top == 0 && width == columns_ && !showsAlternate()) {
        for (int step = 0; step < up; ++step)
            scrollIntoThePast(area.bottom);
    } else {
        for (int step = 0; up != 0 && step < height - std::abs(up); ++step) {
            const int row = up > 0 ? area.top + step : area.bottom - 1 - step;
            TerminalLine& to = lineAt(row);
            TerminalLine& from = lineAt(row + up);
            if (width == columns_) {
                std::swap(to, from);
                continue;
            }
            extendLine(to, area.right);
            extendLine(from, area.right);
            std::copy_n(from.cells.begin() + area.left, width, to.cells.begin() + area.left);
        }
    }
    for (int row = area.top; left != 0 && row < area.bottom; ++row) {
        extendLine(lineAt(row), area.right);
        const auto begin = lineAt(row).cells.begin() + area.left;
        std::rotate(begin, begin + (left > 0 ? left : width + left), begin + width);
    }
    if (up != 0)
        erase({up > 0 ? area.bottom - up : area.top, up > 0 ? area.bottom : area.top - up, area.left,
               area.right},
              background);
    if (left != 0)
        erase({area.top, area.bottom, left > 0 ? area.right - left : area.left,
               left > 0 ? area.right : area.left - left},
              background);
}

void TerminalGrid::showAlternate(bool shown) {
    alternate_.assign(shown ? asSize(rows_) : 0, {});
}

std::pair<int, int> TerminalGrid::resize(int rows, int columns, int cursorRow, int cursorColumn) {
    // Under a full-screen program, the main screen's cursor is not known, so all of that screen is kept.
    const std::ptrdiff_t cursorLine =
        std::ssize(lines_) - (showsAlternate() ? 1 : rows_ - std::clamp(cursorRow, 0, rows_ - 1));
    while (std::ssize(lines_) > cursorLine + 1 && lines_.back().cells.empty())
        lines_.pop_back();

    std::deque<TerminalLine> wrapped;
    std::vector<TerminalCell> joined;
    std::ptrdiff_t newCursorLine = 0;
    int newCursorColumn = 0;
    for (std::ptrdiff_t number = 0; !lines_.empty(); ++number) {
        TerminalLine old = std::move(lines_.front());
        lines_.pop_front();
        if (number == cursorLine) {
            extendLine(old, cursorColumn);
            const std::ptrdiff_t offset = std::ssize(joined) + cursorColumn;
            newCursorLine = std::ssize(wrapped) + offset / columns;
            newCursorColumn = static_cast<int>(offset % columns);
        }
        if (joined.empty() && !old.wraps && old.cells.size() <= asSize(columns)) {
            wrapped.push_back(std::move(old));
            continue;
        }
        joined.insert(joined.end(), old.cells.begin(), old.cells.end());
        if (!old.wraps || lines_.empty())
            appendWrapped(wrapped, std::exchange(joined, {}), columns);
    }
    wrapped.resize(std::max({wrapped.size(), asSize(rows), static_cast<std::size_t>(newCursorLine + 1)}));
    const auto newCursorRow = static_cast<int>(newCursorLine - (std::ssize(wrapped) - rows));
    for (; wrapped.size() > keptLines + asSize(rows); ++dropped_)
        wrapped.pop_front();
    lines_ = std::move(wrapped);
    rows_ = rows;
    columns_ = columns;
    if (!showsAlternate())
        return {std::max(newCursorRow, 0), newCursorColumn};
    alternate_.resize(asSize(rows));
    for (TerminalLine& kept : alternate_)
        kept.cells.resize(std::min(kept.cells.size(), asSize(columns)));
    return {std::min(cursorRow, rows - 1), std::min(cursorColumn, columns - 1)};
}

const TerminalLine& TerminalGrid::line(std::int64_t number) const {
    static const TerminalLine none;
    if (number < firstLine() || number >= screenLine() + rows_)
        return none;
    const auto index = static_cast<std::size_t>(number - firstLine());
    return showsAlternate() ? alternate_[index] : lines_[index];
}

QString TerminalGrid::text(TerminalPlace from, TerminalPlace to) const {
    QString all;
    for (std::int64_t number = std::max(from.line, firstLine());
         number <= std::min(to.line, screenLine() + rows_ - 1); ++number) {
        const TerminalLine& taken = line(number);
        std::size_t end = std::min(taken.cells.size(), asSize(number == to.line ? to.column : columns_));
        while (!taken.wraps && end > 0 && taken.cells[end - 1].character == 0)
            --end;
        for (std::size_t column = asSize(number == from.line ? from.column : 0); column < end; ++column)
            all += taken.cells[column].text();
        if (number < to.line && !taken.wraps)
            all += '\n';
    }
    return all;
}

} // namespace grantscope
