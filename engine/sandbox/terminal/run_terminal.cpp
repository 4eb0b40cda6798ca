#include "engine/sandbox/terminal/run_terminal.h"

#include <sys/ioctl.h>

namespace grantscope {

void RunTerminal::attach(Descriptor master, const std::optional<termios>& settings,
                         ByteSource::Consumer show) {
    termios usual{};
    ::tcgetattr(master.get(), &usual);
    usual.c_iflag |= IUTF8;
    ::tcsetattr(master.get(), TCSANOW, settings ? &*settings : &usual);
    screen_.open(std::move(master), std::move(show));
}

void RunTerminal::resize(TerminalSize size) const {
    const winsize wanted{static_cast<unsigned short>(size.rows), static_cast<unsigned short>(size.columns)};
    ::ioctl(screen_.descriptor(), TIOCSWINSZ, &wanted);
}

void RunTerminal::type(std::string_view keys) {
    unsent_ += keys;
    sendKeys();
}

bool RunTerminal::interrupts(std::string_view keys) const {
    termios settings{};
    return ::tcgetattr(screen_.descriptor(), &settings) == 0 && (settings.c_lflag & ISIG) != 0 &&
           keys.find(static_cast<char>(settings.c_cc[VINTR])) != std::string_view::npos;
}

void RunTerminal::watch(PollSet& set) {
    screen_.watch(set);
    if (!unsent_.empty())
        set.add(
            screen_.descriptor(), [this] { sendKeys(); }, POLLOUT);
}

void RunTerminal::sendKeys() {
    if (const ssize_t sent = ::write(screen_.descriptor(), unsent_.data(), unsent_.size()); sent > 0)
        unsent_.erase(0, static_cast<std::size_t>(sent));
}

} // namespace grantscope
