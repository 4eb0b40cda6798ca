#include "engine/sandbox/terminal/operator_terminal.h"

#include "engine/base/text.h"

#include <array>
#include <cerrno>
#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>

namespace grantscope {
namespace {

// NOFLSH means nothing without ISIG, so the pair marks a terminal that one of our runs holds. Runs that
// `make -j` starts side by side must not take that for the state to go back to.
bool isHeldByARun(const termios& settings) {
    return (settings.c_lflag & (NOFLSH | ISIG)) == NOFLSH;
}

// Through /dev/tty too, this gives the real device.
std::optional<unsigned> terminalNumber(int descriptor) {
    unsigned number = 0;
    return ::ioctl(descriptor, TIOCGDEV, &number) == 0 ? std::optional(number) : std::nullopt;
}

} // namespace

std::unique_ptr<OperatorTerminal> OperatorTerminal::find() {
    Descriptor device(::open("/dev/tty", O_RDWR | O_NONBLOCK | O_CLOEXEC));
    for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
        if (::isatty(stream) == 0)
            continue;
        if (terminalNumber(stream) != terminalNumber(device.get()))
            device = Descriptor(::fcntl(stream, F_DUPFD_CLOEXEC, 0));
        break;
    }
    return device ? std::make_unique<OperatorTerminal>(std::move(device)) : nullptr;
}

bool OperatorTerminal::isBehind(int stream) const {
    return ::isatty(stream) != 0 && terminalNumber(stream) == terminalNumber(device_.get());
}

TerminalSize OperatorTerminal::size() const {
    winsize size{};
    ::ioctl(device_.get(), TIOCGWINSZ, &size);
    return {size.ws_row, size.ws_col};
}

std::optional<termios> OperatorTerminal::settings() const {
    termios now{};
    return ::tcgetattr(device_.get(), &now) == 0 && !isHeldByARun(now) ? std::optional(now) : std::nullopt;
}

bool OperatorTerminal::isForeground() const {
    const pid_t group = ::tcgetpgrp(device_.get());
    return group < 0 || group == ::getpgrp(); // one that does not control us has no background
}

bool OperatorTerminal::stopForInput() const {
    char unused = 0;
    return ::read(device_.get(), &unused, 0) == 0 || errno != EIO;
}

bool OperatorTerminal::hasKeys() const {
    pollfd watched{device_.get(), POLLIN, 0};
    return ::poll(&watched, 1, 0) > 0 && watched.revents == POLLIN;
}

std::string OperatorTerminal::hold(bool sharesOutput) {
    // While we were stopped, the shell may have put its own settings back.
    const std::optional<termios> now = settings();
    if (!now)
        return {};
    before_ = before_.value_or(*now);
    // An end of file that is waiting would turn into a NUL.
    std::string typedAhead;
    for (int lines = 0; lines < 4096 && (now->c_lflag & ICANON) != 0 && hasKeys(); ++lines)
        typedAhead += readKeys().value_or(std::string(1, static_cast<char>(now->c_cc[VEOF])));
    termios raw = *now;
    ::cfmakeraw(&raw);
    raw.c_lflag |= NOFLSH;
    if (sharesOutput)
        raw.c_oflag = now->c_oflag;
    TEMP_FAILURE_RETRY(::tcsetattr(device_.get(), TCSANOW, &raw));
    return typedAhead;
}

void OperatorTerminal::release() {
    if (before_ && isForeground())
        TEMP_FAILURE_RETRY(::tcsetattr(device_.get(), TCSANOW, &*before_));
    before_.reset();
}

std::optional<std::string> OperatorTerminal::readKeys() const {
    std::array<char, 4096> buffer;
    const ssize_t size = ::read(device_.get(), buffer.data(), buffer.size());
    if (size < 0 && (errno == EAGAIN || errno == EINTR))
        return "";
    return size > 0 ? std::optional(std::string(buffer.data(), static_cast<std::size_t>(size)))
                    : std::nullopt;
}

void OperatorTerminal::show(std::string_view bytes) const {
    termios now{};
    const bool addsReturns =
        ::tcgetattr(device_.get(), &now) == 0 && (now.c_oflag & (OPOST | ONLCR)) == (OPOST | ONLCR);
    const std::string text = addsReturns ? replaceEvery(bytes, "\r\n", "\n") : std::string(bytes);
    for (std::string_view rest = text; !rest.empty();) {
        const ssize_t written = ::write(device_.get(), rest.data(), rest.size());
        pollfd room{device_.get(), POLLOUT, 0};
        if (written >= 0)
            rest.remove_prefix(static_cast<std::size_t>(written));
        else if (errno == EAGAIN || errno == EINTR)
            ::poll(&room, 1, -1);
        else
            return;
    }
}

} // namespace grantscope
