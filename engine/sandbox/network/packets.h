#pragma once

#include <cstdint>
#include <netinet/in.h>
#include <optional>
#include <string>
#include <string_view>

// Single IPv4 packets on a run's loopback.
namespace grantscope {

/// Lets a socket use addresses that no interface has. Throws Error.
void allowAnyAddress(int socket);

/// Sends from an address of our choosing. A packet that cannot be sent is lost, and its client asks again.
void sendPacket(int socket, in_addr from, const sockaddr_in& to, std::string_view bytes);

struct Datagram {
    sockaddr_in from{};
    in_addr to{};
    std::string bytes;
};

/// Nothing if none waits. The socket has IP_PKTINFO set.
std::optional<Datagram> receiveDatagram(int socket);

/// A TCP segment that begins a connection, or answers such a one.
struct Handshake {
    enum class Kind { Request, Acceptance, Refusal };

    Kind kind = Kind::Request;
    sockaddr_in from{};
    sockaddr_in to{};
    std::string segment;
    bool isRepeat = false; ///< we sent it ourselves, with repeatRequest
};

/// Has a raw TCP socket receive only requests to addresses beyond loopback, and loopback's own refusals.
/// Loopback's acceptances come too if they are asked for. Throws Error.
void filterHandshakes(int rawSocket, bool withAcceptances);

/// Nothing if none waits.
std::optional<Handshake> receiveHandshake(int rawSocket);

/// Sends a request again, which spares its client the second that it would wait before doing so.
void repeatRequest(int rawSocket, const Handshake& request);

/// The client's `connect` fails with ECONNREFUSED.
void refuseRequest(int rawSocket, const Handshake& request);

} // namespace grantscope
