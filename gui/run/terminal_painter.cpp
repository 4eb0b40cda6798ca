#include "gui/run/terminal_painter.h"

#include "gui/widgets/theme.h"

#include <QFontMetricsF>
#include <QPainter>
#include <array>
#include <cmath>

namespace grantscope {
namespace {

bool isPlainAscii(const TerminalCell& cell) {
    return cell.character < 0x7F && cell.mark == 0;
}

// Programs choose colours for a background that they cannot see.
QColor readableOn(const QColor& fill, const QColor& ink) {
    constexpr int leastDifference = 80;
    const int behind = qGray(fill.rgb());
    const int lacking = leastDifference - std::abs(qGray(ink.rgb()) - behind);
    if (lacking <= 0)
        return ink;
    const int lightness = ink.lightness() + (behind > 128 ? -lacking : lacking);
    return QColor::fromHsl(ink.hslHue(), ink.hslSaturation(), std::clamp(lightness, 0, 255));
}

} // namespace

TerminalPainter::TerminalPainter(const QFont& font, const QPalette& palette)
    : font_(font), palette_(palette) {
    font_.setKerning(false);
    const QFontMetricsF metrics(font_);
    cell_ = {metrics.horizontalAdvance('M'), std::ceil(metrics.height())};
    ascent_ = metrics.ascent();
}

QRectF TerminalPainter::cells(int row, int column, int count) const {
    return {column * cell_.width(), row * cell_.height(), count * cell_.width(), cell_.height()};
}

QColor TerminalPainter::colourOf(TerminalColour colour, bool isFill) const {
    if (colour.kind == TerminalColour::Default)
        return palette_.color(isFill ? QPalette::Base : QPalette::Text);
    if (colour.kind == TerminalColour::Exact)
        return {colour.red, colour.green, colour.blue};
    const bool dark = isDark(palette_);
    const bool bright = colour.red >= 8;
    const std::array colours{bright ? toneColour(Tone::Muted, palette_) : QColor(0x24292F),
                             toneColour(Tone::Bad, palette_),
                             toneColour(Tone::Good, palette_),
                             toneColour(Tone::Warning, palette_),
                             toneColour(Tone::Info, palette_),
                             QColor(dark ? 0xD79BFF : 0x8B2FC9),
                             QColor(dark ? 0x56C8D8 : 0x0B7285),
                             QColor(bright ? 0xFFFFFF : 0xD0D7DE)};
    return colours.at(colour.red % colours.size());
}

std::pair<QColor, QColor> TerminalPainter::inkAndFill(const TerminalPen& pen) const {
    const QColor ink = colourOf(pen.foreground, false);
    const QColor fill = colourOf(pen.background, true);
    return pen.reverse ? std::pair(readableOn(ink, fill), ink) : std::pair(readableOn(fill, ink), fill);
}

void TerminalPainter::drawText(QPainter& painter, int row, int column, const QString& text,
                               const TerminalPen& pen) const {
    QFont font = font_;
    font.setBold(pen.bold);
    font.setItalic(pen.italic);
    font.setUnderline(pen.underline);
    font.setStrikeOut(pen.strike);
    painter.setFont(font);
    painter.setPen(inkAndFill(pen).first);
    painter.drawText(cells(row, column).topLeft() + QPointF(0, ascent_), text);
}

void TerminalPainter::drawLine(QPainter& painter, int row, const TerminalLine& line, int selectedFrom,
                               int selectedTo) const {
    const auto width = static_cast<int>(line.cells.size());
    const auto at = [&line](int column) -> const TerminalCell& {
        return line.cells[static_cast<std::size_t>(column)];
    };
    for (int from = 0, to = 0; from < width; from = to) {
        const TerminalPen& pen = at(from).pen;
        while (to < width && at(to).pen == pen)
            ++to;
        if (pen.reverse || pen.background.kind != TerminalColour::Default)
            painter.fillRect(cells(row, from, to - from), inkAndFill(pen).second);
    }
    if (selectedFrom < selectedTo) {
        QColor tint = palette_.color(QPalette::Highlight);
        tint.setAlpha(90);
        painter.fillRect(cells(row, selectedFrom, selectedTo - selectedFrom), tint);
    }
    // Any other character may come from a font of another width, so it is placed by itself.
    for (int from = 0, to = 1; from < width; from = to++) {
        QString text = at(from).text();
        for (; to < width && isPlainAscii(at(from)) && isPlainAscii(at(to)) && at(to).pen == at(from).pen;
             ++to)
            text += QChar(at(to).character == 0 ? u' ' : static_cast<char16_t>(at(to).character));
        drawText(painter, row, from, text, at(from).pen);
    }
}

void TerminalPainter::drawCursor(QPainter& painter, int row, int column, TerminalCell under,
                                 bool focused) const {
    under.pen.reverse = !under.pen.reverse;
    const QColor block = inkAndFill(under.pen).second;
    if (!focused) {
        painter.setPen(block);
        return painter.drawRect(cells(row, column).adjusted(0, 0, -1, -1));
    }
    painter.fillRect(cells(row, column), block);
    drawText(painter, row, column, under.text(), under.pen);
}

} // namespace grantscope
