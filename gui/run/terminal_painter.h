#pragma once

#include "model/run/terminal_grid.h"

#include <QFont>
#include <QPalette>
#include <QRectF>

class QPainter;

namespace grantscope {

/// Draws a terminal's lines in the palette's colours.
class TerminalPainter {
public:
    TerminalPainter(const QFont& font, const QPalette& palette);

    /// Of `count` cells, from the top left corner of the first.
    QRectF cells(int row, int column, int count = 1) const;
    QSizeF cellSize() const { return cell_; }

    /// The columns from `selectedFrom` up to `selectedTo` are selected.
    void drawLine(QPainter& painter, int row, const TerminalLine& line, int selectedFrom,
                  int selectedTo) const;
    void drawCursor(QPainter& painter, int row, int column, TerminalCell under, bool focused) const;

private:
    QColor colourOf(TerminalColour colour, bool isFill) const;
    std::pair<QColor, QColor> inkAndFill(const TerminalPen& pen) const;
    void drawText(QPainter& painter, int row, int column, const QString& text, const TerminalPen& pen) const;

    QFont font_;
    QPalette palette_;
    QSizeF cell_;
    qreal ascent_;
};

} // namespace grantscope
