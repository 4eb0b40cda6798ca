#pragma once

#include "engine/sandbox/terminal/escape_filter.h"
#include "engine/sandbox/terminal/run_control.h"
#include "model/run/terminal_grid.h"

#include <QPoint>
#include <atomic>
#include <functional>
#include <mutex>
#include <optional>

struct VTerm;

namespace grantscope {

/// A terminal without a window, on libvterm. The run's thread feeds it, so a flood slows the command down and
/// nothing is lost or queued; the window's thread only looks at it and types.
class TerminalScreen {
public:
    using Keyboard = std::function<void(std::string_view)>;

    /// `keyboard` gets what the command is to read.
    TerminalScreen(TerminalSize size, Keyboard keyboard);
    TerminalScreen(const TerminalScreen&) = delete;
    TerminalScreen& operator=(const TerminalScreen&) = delete;
    ~TerminalScreen();

    void feed(std::string_view bytes);
    void resize(TerminalSize size);

    /// It grows with each change.
    std::uint64_t version() const { return version_; }

    struct Extent {
        std::int64_t firstLine = 0;
        std::int64_t screenLine = 0; ///< the top of the screen
        std::int64_t droppedLines = 0;
        bool fullScreen = false;
        bool wantsMouse = false;
    };
    Extent extent() const;

    struct Picture {
        std::int64_t topLine = 0;
        std::vector<TerminalLine> lines;
        std::optional<TerminalPlace> cursor;
    };
    /// A screenful from that line, or else the screen itself.
    Picture picture(std::optional<std::int64_t> topLine) const;

    QString text(TerminalPlace from, TerminalPlace to) const;
    /// All of it, without the empty lines at its end.
    QString text() const;

    /// As a QKeyEvent has them. False for a key that a terminal does not know.
    bool press(int key, Qt::KeyboardModifiers modifiers, const QString& text);
    void paste(const QString& text);

    /// Buttons 1 to 3, 4 and 5 for the wheel, or 0 for a move.
    void useMouse(QPoint cell, int button, bool pressed, Qt::KeyboardModifiers modifiers);

private:
    struct Callbacks;

    std::unique_lock<std::mutex> takeTurn() const;

    mutable std::mutex
        queue_; ///< held while waiting for lock_, so that a busy feeder cannot starve the window
    mutable std::mutex lock_;
    Keyboard keyboard_;
    EscapeFilter filter_;
    TerminalGrid grid_;
    TerminalPen pen_;
    VTerm* terminal_;
    std::optional<QPoint>
        filledLine_; ///< the last character, if it reached the edge and the cursor is still on it
    bool showsCursor_ = true;
    bool wantsMouse_ = false;
    std::atomic<std::uint64_t> version_ = 0;
};

/// Within what a TerminalScreen can be.
TerminalSize possibleSize(TerminalSize size);

} // namespace grantscope
