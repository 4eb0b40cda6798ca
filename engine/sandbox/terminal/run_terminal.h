#pragma once

#include "engine/base/byte_source.h"
#include "engine/sandbox/terminal/run_control.h"

#include <termios.h>

namespace grantscope {

/// Our end of the terminal that a run has as its own.
class RunTerminal {
public:
    /// Without settings it has the kernel's, for UTF-8.
    void attach(Descriptor master, const std::optional<termios>& settings, ByteSource::Consumer show);

    /// As when a terminal's window is closed.
    void hangUp() { screen_.close(); }

    void resize(TerminalSize size) const;
    void type(std::string_view keys);

    /// False while the command is far behind with reading what was typed.
    bool takesKeys() const { return screen_.descriptor() >= 0 && unsent_.size() < 65536; }

    /// Whether these keys would send the command SIGINT.
    bool interrupts(std::string_view keys) const;

    void watch(PollSet& set);
    void drain() { screen_.drain(); }

private:
    void sendKeys();

    ByteSource screen_;
    std::string unsent_;
};

} // namespace grantscope
