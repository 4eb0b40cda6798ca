#include "gui/run/terminal_view.h"

#include "gui/run/terminal_painter.h"
#include "gui/widgets/actions.h"
#include "gui/widgets/theme.h"

#include <QClipboard>
#include <QGuiApplication>
#include <QKeyEvent>
#include <QPainter>
#include <QScrollBar>

namespace grantscope {

TerminalView::TerminalView() {
    setObjectName("output");
    setAccessibleName(tr("Terminal"));
    setAccessibleDescription(tr("While a command runs, keys go to it. Ctrl+F6 moves on."));
    setFont(fixedFont());
    setFocusPolicy(Qt::StrongFocus);
    setAttribute(Qt::WA_InputMethodEnabled);
    setInputMethodHints(Qt::ImhSensitiveData | Qt::ImhNoPredictiveText);
    // A bar that came and went would change the width, and so the lines that called for it.
    setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOn);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    viewport()->setCursor(Qt::IBeamCursor);
    makeActions();
    resizeTimer_.setSingleShot(true);
    connect(&resizeTimer_, &QTimer::timeout, this, [this] {
        select({}, {});
        screen_->resize(terminalSize());
        refresh();
        emit terminalSizeChanged(terminalSize());
    });
    setScreen(std::make_shared<TerminalScreen>(TerminalSize(), [](std::string_view /*keys*/) {}));
    setLive(false);
}

void TerminalView::makeActions() {
    const auto add = [this](const char* name, const QString& text, Qt::Key key,
                            const std::function<void()>& act) {
        QAction* action = makeAction(this, name, text, QKeySequence(Qt::CTRL | Qt::SHIFT | key), act);
        action->setShortcutContext(Qt::WidgetShortcut);
        return action;
    };
    copy_ = add("copyOutput", tr("&Copy"), Qt::Key_C,
                [this] { QGuiApplication::clipboard()->setText(selectedText()); });
    copy_->setShortcuts({copy_->shortcut(), QKeySequence::Copy}); // the second works once the run has ended
    paste_ =
        add("pasteInput", tr("&Paste"), Qt::Key_V, [this] { paste(QGuiApplication::clipboard()->text()); });
    QAction* all = add("selectOutput", tr("Select &all"), Qt::Key_A,
                       [this] { select({extent_.firstLine}, {extent_.screenLine + terminalSize().rows}); });
    all->setShortcuts({all->shortcut(), QKeySequence::SelectAll});
    makeAction(this, "leaveTerminal", tr("&Leave the terminal"), QKeySequence(Qt::CTRL | Qt::Key_F6), [this] {
        QAbstractScrollArea::focusNextPrevChild(true);
    })->setShortcutContext(Qt::WidgetShortcut);
    setContextMenuPolicy(Qt::ActionsContextMenu);
}

void TerminalView::setScreen(std::shared_ptr<TerminalScreen> screen) {
    screen_ = std::move(screen);
    screen_->resize(terminalSize());
    select({}, {});
    showTheEnd();
}

void TerminalView::setLive(bool live) {
    live_ = live;
    paste_->setEnabled(live);
    viewport()->update();
}

void TerminalView::refresh() {
    const bool wasFullScreen = extent_.fullScreen;
    extent_ = screen_->extent();
    if (extent_.fullScreen != wasFullScreen) {
        topLine_.reset();
        select({}, {});
    }
    QScrollBar* bar = verticalScrollBar();
    const QSignalBlocker ours(bar);
    bar->setRange(0, static_cast<int>(extent_.screenLine - extent_.firstLine));
    bar->setPageStep(terminalSize().rows);
    bar->setValue(static_cast<int>(topLine_.value_or(extent_.screenLine) - extent_.firstLine));
    viewport()->update();
}

void TerminalView::scrollContentsBy(int /*across*/, int /*down*/) {
    const QScrollBar* bar = verticalScrollBar();
    topLine_ =
        bar->value() == bar->maximum() ? std::nullopt : std::optional(extent_.firstLine + bar->value());
    viewport()->update();
}

void TerminalView::showTheEnd() {
    topLine_.reset();
    refresh();
}

QPointF TerminalView::inCells(QPointF point) const {
    const QSizeF cell = TerminalPainter(font(), palette()).cellSize();
    return {(point.x() - margin) / cell.width(), (point.y() - margin) / cell.height()};
}

TerminalSize TerminalView::terminalSize() const {
    const QPointF corner = inCells(QPointF(viewport()->width() - margin, viewport()->height() - margin));
    return possibleSize({static_cast<int>(corner.y()), static_cast<int>(corner.x())});
}

void TerminalView::resizeEvent(QResizeEvent* /*event*/) {
    resizeTimer_.start(40);
}

void TerminalView::select(TerminalPlace anchor, TerminalPlace end) {
    anchor_ = anchor;
    selectionEnd_ = end;
    copy_->setEnabled(anchor != end);
    viewport()->update();
}

QString TerminalView::selectedText() const {
    return screen_->text(std::min(anchor_, selectionEnd_), std::max(anchor_, selectionEnd_));
}

void TerminalView::paste(const QString& text) {
    if (!live_)
        return;
    screen_->paste(text);
    showTheEnd();
}

// The window keeps the keys for which a terminal has no code: Ctrl with Shift, a digit, Tab, `.` or F6.
bool TerminalView::isForTheCommand(const QKeyEvent& event) const {
    const int key = event.key();
    const bool shiftedLetter =
        event.modifiers().testFlag(Qt::ShiftModifier) && key >= Qt::Key_A && key <= Qt::Key_Z;
    const bool hasNoCode = shiftedLetter || (key >= Qt::Key_0 && key <= Qt::Key_9) || key == Qt::Key_Tab ||
                           key == Qt::Key_Backtab || key == Qt::Key_Period || key == Qt::Key_F6;
    return live_ && !(event.modifiers().testFlag(Qt::ControlModifier) && hasNoCode);
}

bool TerminalView::event(QEvent* event) {
    if (event->type() == QEvent::ShortcutOverride && isForTheCommand(*static_cast<QKeyEvent*>(event))) {
        event->accept();
        return true;
    }
    if (event->type() == QEvent::FocusIn || event->type() == QEvent::FocusOut)
        viewport()->update();
    return QAbstractScrollArea::event(event);
}

bool TerminalView::focusNextPrevChild(bool next) {
    return !live_ && QAbstractScrollArea::focusNextPrevChild(next);
}

void TerminalView::keyPressEvent(QKeyEvent* event) {
    const int key = event->key();
    const bool shifted = event->modifiers() == Qt::ShiftModifier;
    if (shifted && (key == Qt::Key_PageUp || key == Qt::Key_PageDown))
        verticalScrollBar()->triggerAction(key == Qt::Key_PageUp ? QAbstractSlider::SliderPageStepSub
                                                                 : QAbstractSlider::SliderPageStepAdd);
    else if (shifted && key == Qt::Key_Insert)
        paste_->trigger();
    else if (!isForTheCommand(*event))
        QAbstractScrollArea::keyPressEvent(event);
    else if (screen_->press(key, event->modifiers(), event->text()))
        showTheEnd();
}

void TerminalView::inputMethodEvent(QInputMethodEvent* event) {
    if (live_)
        screen_->press(Qt::Key_unknown, {}, event->commitString());
}

void TerminalView::paintEvent(QPaintEvent* /*event*/) {
    const TerminalScreen::Picture picture = screen_->picture(topLine_);
    const TerminalPainter style(font(), palette());
    const auto [from, to] = std::minmax(anchor_, selectionEnd_);
    const int columns = terminalSize().columns;
    QPainter painter(viewport());
    painter.translate(margin, margin);
    for (int row = 0; row < std::ssize(picture.lines); ++row) {
        const std::int64_t number = picture.topLine + row;
        const TerminalLine& line = picture.lines[static_cast<std::size_t>(row)];
        const bool selected = number >= from.line && number <= to.line;
        style.drawLine(painter, row, line, number == from.line ? from.column : 0,
                       !selected           ? 0
                       : number == to.line ? to.column
                                           : columns);
        if (!live_ || !picture.cursor || picture.cursor->line != number)
            continue;
        const auto column = static_cast<std::size_t>(picture.cursor->column);
        style.drawCursor(painter, row, picture.cursor->column,
                         column < line.cells.size() ? line.cells[column] : TerminalCell(), hasFocus());
    }
}

} // namespace grantscope
