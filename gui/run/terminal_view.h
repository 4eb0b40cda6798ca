#pragma once

#include "model/run/terminal_screen.h"

#include <QAbstractScrollArea>
#include <QTimer>

namespace grantscope {

/// Shows a run's terminal and is its keyboard. It follows new lines only while scrolled to the end.
class TerminalView : public QAbstractScrollArea {
    Q_OBJECT

public:
    TerminalView();

    void setScreen(std::shared_ptr<TerminalScreen> screen);

    /// While it is live, nearly every key is the command's, and not a shortcut of the window's.
    void setLive(bool live);

    /// Call when the screen has changed.
    void refresh();

    TerminalSize terminalSize() const;
    QString text() const { return screen_->text(); }
    QString selectedText() const;

signals:
    void terminalSizeChanged(grantscope::TerminalSize size);

protected:
    bool event(QEvent* event) override;
    bool focusNextPrevChild(bool next) override;
    void keyPressEvent(QKeyEvent* event) override;
    void inputMethodEvent(QInputMethodEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void scrollContentsBy(int /*across*/, int /*down*/) override;

    // In terminal_mouse.cpp.
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;

private:
    static constexpr int margin = 6;

    void makeActions();
    bool isForTheCommand(const QKeyEvent& event) const;
    void paste(const QString& text);
    void showTheEnd();
    void select(TerminalPlace anchor, TerminalPlace end);
    QPointF inCells(QPointF point) const;
    TerminalPlace placeAt(QPointF point) const;
    bool passMouse(const QMouseEvent& event);

    std::shared_ptr<TerminalScreen> screen_;
    TerminalScreen::Extent extent_;
    std::optional<std::int64_t> topLine_; ///< nothing while it follows the end
    TerminalPlace anchor_;
    TerminalPlace selectionEnd_;
    bool live_ = false;
    int wheelRest_ = 0;
    QTimer resizeTimer_;
    QAction* copy_ = nullptr;
    QAction* paste_ = nullptr;
};

} // namespace grantscope
