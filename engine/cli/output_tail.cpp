#include "engine/cli/output_tail.h"

#include "engine/base/files.h"

#include <csignal>
#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>

namespace grantscope::cli {
namespace {

constexpr std::size_t outputTailSize = std::size_t{32} * 1024;

void keepEndOf(std::string& text, std::string_view more) {
    text += more;
    if (text.size() > 2 * outputTailSize)
        text.erase(0, text.size() - outputTailSize);
}

struct stat statusOfStream(int stream) {
    struct stat status {};
    // A closed stream's number may by now be one of our own descriptors, which all close on exec.
    if (::fcntl(stream, F_GETFD) == 0)
        ::fstat(stream, &status);
    return status;
}

std::string writtenSince(int stream, off_t start) {
    const off_t from = std::max(start, statusOfStream(stream).st_size - static_cast<off_t>(outputTailSize));
    const Descriptor file(::open(("/proc/self/fd/" + std::to_string(stream)).c_str(), O_RDONLY | O_CLOEXEC));
    std::string text(outputTailSize, '\0');
    text.resize(
        static_cast<std::size_t>(std::max<ssize_t>(::pread(file.get(), text.data(), text.size(), from), 0)));
    return text;
}

} // namespace

OutputTail::OutputTail() {
    const struct stat output = statusOfStream(STDOUT_FILENO);
    const struct stat errors = statusOfStream(STDERR_FILENO);
    startSizes_ = {S_ISREG(output.st_mode) ? output.st_size : -1,
                   S_ISREG(errors.st_mode) ? errors.st_size : -1};
    const bool sameFile = output.st_dev == errors.st_dev && output.st_ino == errors.st_ino;
    if (sameFile)
        startSizes_[1] = -1;
    if (!S_ISFIFO(errors.st_mode) && !S_ISSOCK(errors.st_mode))
        return;
    Pipe pipe = makePipe();
    destination_ = Descriptor(::fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1));
    if (!destination_)
        return;
    // With 2>&1 both must take the same way, or their lines would change order.
    sharesOutput_ = sameFile;
    tap_ = std::move(pipe.reader);
    relay_ = std::thread([this] { relay(); });
    ::dup2(pipe.writer.get(), STDERR_FILENO);
    if (sharesOutput_)
        ::dup2(pipe.writer.get(), STDOUT_FILENO);
}

void OutputTail::relay() {
    sigset_t all;
    sigfillset(&all);
    ::pthread_sigmask(SIG_BLOCK, &all, nullptr);
    std::array<char, 65536> buffer;
    for (bool delivers = true; delivers;) {
        const ssize_t size = ::read(tap_.get(), buffer.data(), buffer.size());
        std::string_view bytes(buffer.data(), static_cast<std::size_t>(std::max<ssize_t>(size, 0)));
        keepEndOf(relayed_, bytes);
        delivers = size > 0;
        while (delivers && !bytes.empty()) {
            pollfd room{destination_.get(), POLLOUT, 0}; // the reader may have made its pipe non-blocking
            ::poll(&room, 1, -1);
            const ssize_t written = ::write(destination_.get(), bytes.data(), bytes.size());
            delivers = written >= 0 || errno == EAGAIN;
            bytes.remove_prefix(static_cast<std::size_t>(std::max<ssize_t>(written, 0)));
        }
    }
    tap_.close(); // if the reader has gone, the command learns of it as it would have
}

std::string OutputTail::finish() {
    if (relay_.joinable()) {
        ::dup2(destination_.get(), STDERR_FILENO);
        if (sharesOutput_)
            ::dup2(destination_.get(), STDOUT_FILENO);
        relay_.join();
    }
    std::string text;
    for (const int stream : {STDOUT_FILENO, STDERR_FILENO})
        if (const off_t start = std::exchange(startSizes_.at(static_cast<std::size_t>(stream - 1)), -1);
            start >= 0)
            text += writtenSince(stream, start);
    text += text.empty() || relayed_.empty() ? relayed_ : '\n' + relayed_;
    for (const std::string& line : ownLines_)
        if (const std::size_t at = text.find(line); at != std::string::npos)
            text.erase(at, line.size());
    return text;
}

} // namespace grantscope::cli
