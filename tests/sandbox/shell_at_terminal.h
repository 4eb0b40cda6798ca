#pragma once

#include "tests/support/synthetic_home.h"

namespace grantscope::test {

/// An interactive bash on a terminal of the test's own, in which `$G` is the command.
class ShellAtTerminal {
public:
    explicit ShellAtTerminal(const SyntheticHome& home);
    ShellAtTerminal(const ShellAtTerminal&) = delete;
    ShellAtTerminal& operator=(const ShellAtTerminal&) = delete;
    ~ShellAtTerminal();

    void type(std::string_view keys) const;

    /// Waits for the text, and gives what came before it. Throws, with the screen, if it does not come.
    std::string expect(std::string_view text);
    std::string expectPrompt() { return expect("outer> "); }

    /// Types a line, and gives what is shown up to the next prompt.
    std::string enter(const std::string& line);

    void resize(unsigned short rows, unsigned short columns) const;

private:
    Descriptor master_;
    pid_t shell_ = -1;
    std::string unread_;
};

} // namespace grantscope::test
