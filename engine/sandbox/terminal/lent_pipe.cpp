#include "engine/sandbox/terminal/lent_pipe.h"

#include "engine/base/error.h"

#include <cerrno>
#include <climits>
#include <fcntl.h>
#include <sys/ioctl.h>

namespace grantscope {

LentPipe::LentPipe(int source)
    : source_(source), own_(makePipe()), nowhere_(::open("/dev/null", O_WRONLY | O_CLOEXEC)) {
    // A pipe of one page has room only when it is empty, so poll tells when the command has read everything.
    if (!nowhere_ || ::fcntl(own_.writer.get(), F_SETPIPE_SZ, 1) < 0)
        throwSystemError("cannot pass standard input on");
}

void LentPipe::watch(PollSet& set) {
    if (own_.writer && copied_ > 0)
        set.add(
            own_.writer.get(), [this] { copyNextPage(); }, POLLOUT);
    else if (own_.writer)
        set.add(source_, [this] { copyNextPage(); });
}

void LentPipe::settle() {
    int unread = 0;
    ::ioctl(own_.reader.get(), FIONREAD, &unread);
    if (copied_ > unread)
        ::splice(source_, nullptr, nowhere_.get(), nullptr, static_cast<std::size_t>(copied_ - unread),
                 SPLICE_F_NONBLOCK);
    copied_ = std::min<ssize_t>(copied_, unread);
}

void LentPipe::copyNextPage() {
    settle();
    // Some programs enlarge the pipe that they read. It can shrink again once it holds no more than a page.
    if (copied_ > 0)
        return static_cast<void>(::fcntl(own_.writer.get(), F_SETPIPE_SZ, 1));
    const ssize_t size = ::tee(source_, own_.writer.get(), PIPE_BUF, SPLICE_F_NONBLOCK);
    if (size == 0 || (size < 0 && errno != EAGAIN && errno != EINTR))
        own_.writer.close();
    copied_ = std::max<ssize_t>(size, 0);
}

} // namespace grantscope
