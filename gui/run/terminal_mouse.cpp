// The mouse selects, unless a full-screen program has asked for it. With Shift it always selects.

#include "gui/run/terminal_view.h"

#include <QClipboard>
#include <QGuiApplication>
#include <QMouseEvent>
#include <QScrollBar>
#include <cmath>

namespace grantscope {
namespace {

// So that a double click takes a whole path.
bool isPartOfWord(const TerminalCell& cell) {
    return cell.character > U' ' &&
           std::u32string_view(U"\"'`()[]{}<>,;:|=‘’").find(cell.character) == std::u32string_view::npos;
}

} // namespace

TerminalPlace TerminalView::placeAt(QPointF point) const {
    const QPointF cell = inCells(point);
    return {topLine_.value_or(extent_.screenLine) + static_cast<std::int64_t>(std::floor(cell.y())),
            std::clamp(qRound(cell.x()), 0, terminalSize().columns)};
}

bool TerminalView::passMouse(const QMouseEvent& event) {
    if (!live_ || !extent_.wantsMouse || event.modifiers().testFlag(Qt::ShiftModifier) ||
        event.button() == Qt::RightButton)
        return false;
    const QPointF cell = inCells(event.position());
    const TerminalSize size = terminalSize();
    screen_->useMouse({std::clamp(static_cast<int>(cell.x()), 0, size.columns - 1),
                       std::clamp(static_cast<int>(cell.y()), 0, size.rows - 1)},
                      event.button() == Qt::LeftButton     ? 1
                      : event.button() == Qt::MiddleButton ? 2
                                                           : 0,
                      event.type() != QEvent::MouseButtonRelease, event.modifiers());
    return true;
}

void TerminalView::mousePressEvent(QMouseEvent* event) {
    if (passMouse(*event))
        return;
    if (event->button() == Qt::LeftButton)
        select(placeAt(event->position()), placeAt(event->position()));
    else if (event->button() == Qt::MiddleButton)
        paste(QGuiApplication::clipboard()->text(QClipboard::Selection));
}

void TerminalView::mouseMoveEvent(QMouseEvent* event) {
    if (passMouse(*event) || !event->buttons().testFlag(Qt::LeftButton))
        return;
    const int y = event->position().toPoint().y();
    if (y < 0 || y > viewport()->height())
        verticalScrollBar()->triggerAction(y < 0 ? QAbstractSlider::SliderSingleStepSub
                                                 : QAbstractSlider::SliderSingleStepAdd);
    select(anchor_, placeAt(event->position()));
}

void TerminalView::mouseReleaseEvent(QMouseEvent* event) {
    QClipboard* clipboard = QGuiApplication::clipboard();
    if (!passMouse(*event) && event->button() == Qt::LeftButton && anchor_ != selectionEnd_ &&
        clipboard->supportsSelection())
        clipboard->setText(selectedText(), QClipboard::Selection);
}

void TerminalView::mouseDoubleClickEvent(QMouseEvent* event) {
    if (passMouse(*event) || event->button() != Qt::LeftButton)
        return;
    const TerminalPlace place = placeAt(event->position());
    const TerminalScreen::Picture picture = screen_->picture(place.line);
    const auto row = static_cast<std::size_t>(place.line - picture.topLine);
    if (row >= picture.lines.size())
        return;
    const std::vector<TerminalCell>& cells = picture.lines[row].cells;
    const auto clicked = cells.begin() + std::min<std::ptrdiff_t>(place.column, std::ssize(cells));
    const auto from =
        std::find_if_not(std::make_reverse_iterator(clicked), cells.rend(), isPartOfWord).base();
    const auto to = std::find_if_not(clicked, cells.end(), isPartOfWord);
    select({place.line, static_cast<int>(from - cells.begin())},
           {place.line, static_cast<int>(to - cells.begin())});
}

void TerminalView::wheelEvent(QWheelEvent* event) {
    if (!live_ || (!extent_.fullScreen && !extent_.wantsMouse))
        return QAbstractScrollArea::wheelEvent(event);
    // A notch is 120 units, and scrolls three lines.
    const int unitsPerStep = extent_.wantsMouse ? 120 : 40;
    wheelRest_ += event->angleDelta().y();
    const bool up = wheelRest_ > 0;
    for (; std::abs(wheelRest_) >= unitsPerStep; wheelRest_ -= up ? unitsPerStep : -unitsPerStep) {
        if (extent_.wantsMouse)
            screen_->useMouse(inCells(event->position()).toPoint(), up ? 4 : 5, true, event->modifiers());
        else
            screen_->press(up ? Qt::Key_Up : Qt::Key_Down, {}, {});
    }
}

} // namespace grantscope
