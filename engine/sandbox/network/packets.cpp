#include "engine/sandbox/network/packets.h"

#include "engine/base/error.h"
#include "engine/sandbox/network/netlink.h"

#include <array>
#include <cstddef>
#include <linux/filter.h>
#include <netinet/ip.h>
#include <netinet/tcp.h>

namespace grantscope {
namespace {

constexpr std::size_t checksumOffset = 16;

// It goes in the urgent pointer, which means nothing in a request.
constexpr std::size_t urgentPointerOffset = 18;
constexpr std::uint16_t markOfRepeat = 0xffff;

struct alignas(cmsghdr) PacketInfoSpace {
    std::array<char, CMSG_SPACE(sizeof(in_pktinfo))> bytes{};
};

// Loopback leaves checksums unfinished, so even a segment that is repeated needs a new one.
void sendSegment(int rawSocket, in_addr from, in_addr to, std::string segment) {
    segment.replace(checksumOffset, 2, 2, '\0');
    const std::string summed = bytesOfStruct(from) + bytesOfStruct(to) + bytesOfStruct(htons(IPPROTO_TCP)) +
                               bytesOfStruct(htons(static_cast<std::uint16_t>(segment.size()))) + segment;
    std::uint32_t sum = 0;
    for (std::size_t at = 0; at < summed.size(); at += 2)
        sum += structOfBytes<std::uint16_t>(std::string_view(summed).substr(at));
    while (sum > 0xffff)
        sum = (sum & 0xffffU) + (sum >> 16U);
    segment.replace(checksumOffset, 2, bytesOfStruct(static_cast<std::uint16_t>(~sum)));
    sendPacket(rawSocket, from, {AF_INET, 0, to}, segment);
}

} // namespace

void allowAnyAddress(int socket) {
    const int on = 1;
    if (::setsockopt(socket, IPPROTO_IP, IP_TRANSPARENT, &on, sizeof on) != 0)
        throwSystemError("IP_TRANSPARENT");
}

void sendPacket(int socket, in_addr from, const sockaddr_in& to, std::string_view bytes) {
    PacketInfoSpace space;
    iovec content{const_cast<char*>(bytes.data()), bytes.size()};
    const msghdr message{
        const_cast<sockaddr_in*>(&to), sizeof to, &content, 1, space.bytes.data(), space.bytes.size()};
    cmsghdr* control = CMSG_FIRSTHDR(&message);
    control->cmsg_len = CMSG_LEN(sizeof(in_pktinfo));
    control->cmsg_level = IPPROTO_IP;
    control->cmsg_type = IP_PKTINFO;
    const in_pktinfo source{.ipi_spec_dst = from};
    std::memcpy(CMSG_DATA(control), &source, sizeof source);
    ::sendmsg(socket, &message, MSG_NOSIGNAL);
}

std::optional<Datagram> receiveDatagram(int socket) {
    Datagram datagram{.bytes = std::string(512, '\0')};
    PacketInfoSpace space;
    iovec content{datagram.bytes.data(), datagram.bytes.size()};
    msghdr message{&datagram.from, sizeof datagram.from, &content, 1, space.bytes.data(), space.bytes.size()};
    const ssize_t size = ::recvmsg(socket, &message, 0);
    const cmsghdr* control = size >= 0 ? CMSG_FIRSTHDR(&message) : nullptr;
    if (control == nullptr)
        return std::nullopt;
    in_pktinfo destination{};
    std::memcpy(&destination, CMSG_DATA(control), sizeof destination);
    datagram.to = destination.ipi_addr;
    datagram.bytes.resize(static_cast<std::size_t>(size));
    return datagram;
}

void filterHandshakes(int rawSocket, bool withAcceptances) {
    constexpr std::uint32_t whole = 0xffff;
    constexpr std::uint32_t loopbackNet = 127;
    std::array<sock_filter, 14> steps{{
        {BPF_LDX | BPF_B | BPF_MSH, 0, 0, 0}, // X is where the TCP header begins
        {BPF_LD | BPF_B | BPF_IND, 0, 0, 13}, // its flags
        {BPF_ALU | BPF_AND | BPF_K, 0, 0, TH_SYN | TH_ACK | TH_RST},
        {BPF_JMP | BPF_JEQ | BPF_K, 0, 2, TH_SYN},
        {BPF_LD | BPF_B | BPF_ABS, 0, 0, offsetof(iphdr, daddr)},
        {BPF_JMP | BPF_JEQ | BPF_K, 7, 6, loopbackNet},
        {BPF_JMP | BPF_JEQ | BPF_K, static_cast<std::uint8_t>(withAcceptances ? 3 : 6), 0, TH_SYN | TH_ACK},
        {BPF_JMP | BPF_JEQ | BPF_K, 0, 5, TH_RST | TH_ACK},
        {BPF_LD | BPF_W | BPF_IND, 0, 0,
         4}, // only the reset that answers a request has the sequence number 0
        {BPF_JMP | BPF_JEQ | BPF_K, 0, 3, 0},
        {BPF_LD | BPF_B | BPF_ABS, 0, 0, offsetof(iphdr, saddr)},
        {BPF_JMP | BPF_JEQ | BPF_K, 0, 1, loopbackNet},
        {BPF_RET | BPF_K, 0, 0, whole},
        {BPF_RET | BPF_K, 0, 0, 0},
    }};
    const sock_fprog program{steps.size(), steps.data()};
    if (::setsockopt(rawSocket, SOL_SOCKET, SO_ATTACH_FILTER, &program, sizeof program) != 0)
        throwSystemError("SO_ATTACH_FILTER");
}

std::optional<Handshake> receiveHandshake(int rawSocket) {
    std::array<char, 120> buffer{}; // the longest headers; data that comes with a request is sent again later
    for (ssize_t size = 0; (size = ::recv(rawSocket, buffer.data(), buffer.size(), 0)) > 0;) {
        std::string_view packet(buffer.data(), static_cast<std::size_t>(size));
        const auto ip = structOfBytes<iphdr>(packet);
        packet.remove_prefix(std::min<std::size_t>(ip.ihl * 4, packet.size()));
        const auto tcp = structOfBytes<tcphdr>(packet);
        packet = packet.substr(0, tcp.th_off * 4);
        if (packet.size() < sizeof tcp)
            continue;
        using Kind = Handshake::Kind;
        const Kind kind = (tcp.th_flags & TH_RST) != 0   ? Kind::Refusal
                          : (tcp.th_flags & TH_ACK) != 0 ? Kind::Acceptance
                                                         : Kind::Request;
        return Handshake{kind,
                         {AF_INET, tcp.th_sport, {ip.saddr}},
                         {AF_INET, tcp.th_dport, {ip.daddr}},
                         std::string(packet),
                         tcp.th_urp == markOfRepeat};
    }
    return std::nullopt;
}

void repeatRequest(int rawSocket, const Handshake& request) {
    std::string segment = request.segment;
    segment.replace(urgentPointerOffset, 2, bytesOfStruct(markOfRepeat));
    sendSegment(rawSocket, request.from.sin_addr, request.to.sin_addr, std::move(segment));
}

void refuseRequest(int rawSocket, const Handshake& request) {
    tcphdr reset{};
    reset.th_sport = request.to.sin_port;
    reset.th_dport = request.from.sin_port;
    reset.th_ack = htonl(ntohl(structOfBytes<tcphdr>(request.segment).th_seq) + 1);
    reset.th_off = sizeof reset / 4;
    reset.th_flags = TH_RST | TH_ACK;
    sendSegment(rawSocket, request.to.sin_addr, request.from.sin_addr, bytesOfStruct(reset));
}

} // namespace grantscope
