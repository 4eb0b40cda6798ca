#include "engine/sandbox/network/netlink.h"

#include <array>
#include <cerrno>
#include <linux/netlink.h>
#include <sys/socket.h>

namespace grantscope {

std::string netlinkAttribute(std::uint16_t type, std::string_view value) {
    std::string bytes =
        bytesOfStruct(nlattr{static_cast<std::uint16_t>(sizeof(nlattr) + value.size()), type});
    bytes += value;
    bytes.resize(NLMSG_ALIGN(bytes.size()));
    return bytes;
}

// The kernel has answered by the time that sendto returns, so nothing here waits.
NetlinkAnswer askKernel(int socket, std::uint16_t type, std::uint16_t flags, std::string_view body) {
    std::string request = bytesOfStruct(nlmsghdr{static_cast<std::uint32_t>(sizeof(nlmsghdr) + body.size()),
                                                 type, static_cast<std::uint16_t>(flags | NLM_F_REQUEST)});
    request += body;
    const sockaddr_nl kernel{AF_NETLINK};
    if (::sendto(socket, request.data(), request.size(), 0, reinterpret_cast<const sockaddr*>(&kernel),
                 sizeof kernel) < 0)
        return {errno};
    NetlinkAnswer answer;
    std::array<char, std::size_t{32} << 10U> buffer;
    for (ssize_t size = 0; (size = ::recv(socket, buffer.data(), buffer.size(), MSG_DONTWAIT)) > 0;) {
        for (std::string_view rest(buffer.data(), static_cast<std::size_t>(size));
             rest.size() >= sizeof(nlmsghdr);) {
            const auto header = structOfBytes<nlmsghdr>(rest);
            if (header.nlmsg_len < sizeof header)
                break;
            const std::string_view content = rest.substr(sizeof header, header.nlmsg_len - sizeof header);
            if (header.nlmsg_type == NLMSG_ERROR)
                answer.error = -structOfBytes<int>(content);
            else if (header.nlmsg_type != NLMSG_DONE)
                answer.messages.emplace_back(content);
            rest.remove_prefix(std::min<std::size_t>(NLMSG_ALIGN(header.nlmsg_len), rest.size()));
        }
    }
    return answer;
}

} // namespace grantscope
