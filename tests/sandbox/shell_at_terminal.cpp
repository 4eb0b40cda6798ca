#include "tests/sandbox/shell_at_terminal.h"

#include "engine/base/error.h"
#include "engine/base/exec_array.h"
#include "engine/base/text.h"

#include <array>
#include <csignal>
#include <poll.h>
#include <pty.h>
#include <sys/wait.h>

namespace grantscope::test {

ShellAtTerminal::ShellAtTerminal(const SyntheticHome& home) {
    std::vector<std::string> variables{"PS1=outer> ", "TERM=dumb", "G=" + cliProgram()};
    for (const auto& [name, value] : home.environment)
        variables.push_back(std::string(name).append("=").append(value));
    const std::vector<std::string> argv{"/bin/bash", "--norc", "--noediting", "-i"};
    const winsize size{24, 80};
    int master = -1;
    shell_ = ::forkpty(&master, nullptr, nullptr, &size);
    if (shell_ < 0)
        throwSystemError("forkpty");
    if (shell_ == 0) {
        for (const int signal : {SIGINT, SIGQUIT, SIGHUP, SIGTSTP, SIGTTIN, SIGTTOU})
            std::signal(signal, SIG_DFL);
        ::close_range(STDERR_FILENO + 1, ~0U, 0);
        if (::chdir(home.directory.c_str()) == 0)
            ::execve(argv.front().c_str(), execArray(argv).data(), execArray(variables).data());
        ::_exit(127);
    }
    master_ = Descriptor(master);
    expectPrompt();
}

ShellAtTerminal::~ShellAtTerminal() {
    master_.close(); // the shell passes the hang-up on to its jobs
    ::waitpid(shell_, nullptr, 0);
}

void ShellAtTerminal::type(std::string_view keys) const {
    if (!writeAll(master_.get(), keys))
        throwSystemError("cannot type");
}

std::string ShellAtTerminal::expect(std::string_view text) {
    std::size_t at = 0;
    while ((at = unread_.find(text)) == std::string::npos) {
        std::array<char, 4096> buffer{};
        pollfd watched{master_.get(), POLLIN, 0};
        const ssize_t size =
            ::poll(&watched, 1, 15'000) > 0 ? ::read(master_.get(), buffer.data(), buffer.size()) : 0;
        if (size <= 0)
            throw Error("no \"" + printable(text) + "\" after \"" + printable(unread_) + '"');
        unread_.append(buffer.data(), static_cast<std::size_t>(size));
    }
    std::string before = unread_.substr(0, at);
    unread_.erase(0, at + text.size());
    return before;
}

std::string ShellAtTerminal::enter(const std::string& line) {
    type(line + '\r');
    expect("\n");
    return expectPrompt();
}

void ShellAtTerminal::resize(unsigned short rows, unsigned short columns) const {
    const winsize size{rows, columns};
    ::ioctl(master_.get(), TIOCSWINSZ, &size);
}

} // namespace grantscope::test
