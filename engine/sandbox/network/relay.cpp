#include "engine/sandbox/network/relay.h"

#include "engine/base/error.h"
#include "engine/base/files.h"
#include "engine/sandbox/network/patience.h"

#include <array>
#include <cerrno>
#include <fcntl.h>
#include <semaphore>
#include <sys/socket.h>

namespace grantscope {
namespace {

constexpr std::size_t copiedPiece = std::size_t{32} << 10U;
constexpr std::size_t pipedPiece = mebibyte;
constexpr std::chrono::milliseconds halfClosedLimit = std::chrono::minutes(2);

// A pipe costs two descriptors and kernel memory, so only a few transfers have one at a time.
std::counting_semaphore<> sparePipes(16);

} // namespace

Flow::~Flow() {
    if (pipe_.reader)
        sparePipes.release();
}

pollfd Flow::awaited() const {
    return over_ ? pollfd{-1, 0, 0} : holdsBytes() ? pollfd{to_, POLLOUT, 0} : pollfd{from_, POLLIN, 0};
}

void Flow::advance() {
    if (!holdsBytes())
        takeIn();
    if (holdsBytes())
        giveOut();
}

void Flow::considerPipe() {
    if (filter || pipe_.reader || copied_ < mebibyte || !sparePipes.try_acquire())
        return;
    std::array<int, 2> ends{};
    if (::pipe2(ends.data(), O_CLOEXEC | O_NONBLOCK) != 0)
        return sparePipes.release();
    pipe_ = {Descriptor(ends[0]), Descriptor(ends[1])};
    ::fcntl(ends[1], F_SETPIPE_SZ, pipedPiece);
}

void Flow::takeIn() {
    considerPipe();
    std::array<char, copiedPiece> buffer;
    const ssize_t size =
        pipe_.reader ? ::splice(from_, nullptr, pipe_.writer.get(), nullptr, pipedPiece, SPLICE_F_NONBLOCK)
                     : ::recv(from_, buffer.data(), buffer.size(), 0);
    if (size < 0 && errno != EAGAIN)
        throwSystemError("the connection broke");
    if (size == 0) {
        ::shutdown(to_, SHUT_WR);
        over_ = true;
    } else if (size > 0 && pipe_.reader) {
        piped_ = static_cast<std::size_t>(size);
    } else if (size > 0) {
        waiting_.assign(buffer.data(), static_cast<std::size_t>(size));
        copied_ += waiting_.size();
        if (filter && !filter(waiting_))
            filter = nullptr;
    }
}

void Flow::giveOut() {
    const ssize_t size = piped_ > 0
                             ? ::splice(pipe_.reader.get(), nullptr, to_, nullptr, piped_, SPLICE_F_NONBLOCK)
                             : ::send(to_, waiting_.data(), waiting_.size(), MSG_NOSIGNAL);
    if (size < 0)
        over_ = errno != EAGAIN; // the other way may still hold an answer that says why
    else if (piped_ > 0)
        piped_ -= static_cast<std::size_t>(size);
    else
        waiting_.erase(0, static_cast<std::size_t>(size));
}

void relay(Flow& outward, Flow& inward, int endNotice, std::chrono::milliseconds idleLimit) {
    while (!outward.isOver() || !inward.isOver()) {
        const bool halfClosed = outward.isOver() || inward.isOver();
        std::array watched{outward.awaited(), inward.awaited()};
        if (!Patience(endNotice, halfClosed ? std::min(idleLimit, halfClosedLimit) : idleLimit)
                 .await(watched))
            throw Error("the connection was idle for too long");
        if (watched[1].revents != 0)
            inward.advance();
        if (watched[0].revents != 0)
            outward.advance();
    }
}

} // namespace grantscope
