#include "engine/sandbox/protocol/channel.h"

#include <array>
#include <cerrno>
#include <poll.h>
#include <sys/socket.h>

namespace grantscope::protocol {
namespace {

using FrameSize = std::uint32_t;

constexpr std::size_t descriptorLimit = 253; // the kernel's, for one message

struct DescriptorRoom {
    alignas(cmsghdr) std::array<char, CMSG_SPACE(descriptorLimit * sizeof(int))> bytes{};
};

} // namespace

bool FrameSocket::sendFrame(const Frame& frame, bool mayWait) const {
    if (frame.descriptors.size() > descriptorLimit)
        return false;
    const auto size = static_cast<FrameSize>(frame.bytes.size());
    std::string bytes = std::string(reinterpret_cast<const char*>(&size), sizeof size) + frame.bytes;
    iovec rest{bytes.data(), bytes.size()};
    msghdr message{.msg_iov = &rest, .msg_iovlen = 1};
    DescriptorRoom room;
    if (const std::size_t length = frame.descriptors.size() * sizeof(int); length > 0) {
        message.msg_control = room.bytes.data();
        message.msg_controllen = CMSG_SPACE(length);
        auto* header = reinterpret_cast<cmsghdr*>(room.bytes.data());
        *header = {.cmsg_len = CMSG_LEN(length), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
        std::memcpy(CMSG_DATA(header), frame.descriptors.data(), length);
    }
    while (rest.iov_len > 0) {
        const ssize_t sent = TEMP_FAILURE_RETRY(
            ::sendmsg(socket_.get(), &message, MSG_NOSIGNAL | (mayWait ? 0 : MSG_DONTWAIT)));
        if (sent < 0)
            return false;
        rest = {static_cast<char*>(rest.iov_base) + sent, rest.iov_len - static_cast<std::size_t>(sent)};
        message.msg_control = nullptr;
        message.msg_controllen = 0;
    }
    return true;
}

bool FrameSocket::fill() {
    if (!*this)
        return false;
    std::array<char, 65536> buffer;
    iovec space{buffer.data(), buffer.size()};
    DescriptorRoom room;
    msghdr message{.msg_iov = &space,
                   .msg_iovlen = 1,
                   .msg_control = room.bytes.data(),
                   .msg_controllen = room.bytes.size()};
    const ssize_t size =
        TEMP_FAILURE_RETRY(::recvmsg(socket_.get(), &message, MSG_DONTWAIT | MSG_CMSG_CLOEXEC));
    ended_ = size == 0 || (size < 0 && errno != EAGAIN);
    if (size <= 0)
        return false;
    received_.erase(0, std::exchange(consumed_, 0));
    received_.append(buffer.data(), static_cast<std::size_t>(size));
    const cmsghdr* header = CMSG_FIRSTHDR(&message);
    if (header != nullptr && header->cmsg_type == SCM_RIGHTS)
        for (std::size_t at = 0; CMSG_LEN(at) < header->cmsg_len; at += sizeof(int)) {
            int number = -1;
            std::memcpy(&number, CMSG_DATA(header) + at, sizeof number);
            descriptors_.emplace_back(number);
        }
    if (descriptors_.size() > 2 * descriptorLimit)
        close();
    return true;
}

std::optional<Reader> FrameSocket::nextFrame() {
    const std::string_view rest = std::string_view(received_).substr(consumed_);
    FrameSize size = 0;
    if (rest.size() < sizeof size)
        return std::nullopt;
    std::memcpy(&size, rest.data(), sizeof size);
    if (size > frameLimit_)
        close();
    if (size > frameLimit_ || rest.size() < sizeof size + size)
        return std::nullopt;
    consumed_ += sizeof size + size;
    return Reader(rest.substr(sizeof size, size), descriptors_);
}

bool FrameSocket::awaitMore() {
    while (*this && !fill()) {
        pollfd watched{socket_.get(), POLLIN, 0};
        if (*this)
            ::poll(&watched, 1, -1);
    }
    return static_cast<bool>(*this);
}

} // namespace grantscope::protocol
