#include "engine/sandbox/terminal/run_control.h"

#include "engine/base/files.h"

#include <fcntl.h>

namespace grantscope {

RunControl::RunControl() : pipe_(makePipe()) {
    for (const Descriptor* end : {&pipe_.reader, &pipe_.writer})
        ::fcntl(end->get(), F_SETFL, O_NONBLOCK);
}

void RunControl::forward(int signal) const {
    const int interruptedErrno = errno;
    const char byte = static_cast<char>(signal);
    writeAll(pipe_.writer.get(), {&byte, 1});
    errno = interruptedErrno;
}

void RunControl::stop() const {
    forward(Stop);
}

void RunControl::type(std::string_view keys) {
    const std::scoped_lock guard(lock_);
    if (keys_.empty())
        forward(LookAgain);
    // A command can make its terminal answer questions, and need never read the answers.
    if (keys_.size() < 16 * mebibyte)
        keys_ += keys;
}

void RunControl::resize(TerminalSize size) {
    const std::scoped_lock guard(lock_);
    if (std::exchange(size_, size) != size)
        forward(LookAgain);
}

void RunControl::answer(Answer answer) {
    const std::scoped_lock guard(lock_);
    answer_ = answer;
    forward(LookAgain);
}

std::optional<Answer> RunControl::takeAnswer() const {
    const std::scoped_lock guard(lock_);
    return std::exchange(answer_, std::nullopt);
}

std::string RunControl::takeKeys() const {
    const std::scoped_lock guard(lock_);
    return std::exchange(keys_, {});
}

TerminalSize RunControl::size() const {
    const std::scoped_lock guard(lock_);
    return size_;
}

} // namespace grantscope
