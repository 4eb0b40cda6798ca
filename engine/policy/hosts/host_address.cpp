#include "engine/policy/hosts/host_address.h"

#include <algorithm>
#include <arpa/inet.h>
#include <array>
#include <charconv>

namespace grantscope {
namespace {

// An IPv4 address is kept as ::ffff:a.b.c.d, so that one comparison serves both kinds.
using AddressBytes = std::array<unsigned char, 16>;
constexpr std::size_t ipv4Offset = 12;

std::optional<AddressBytes> addressBytes(std::string_view text) {
    const std::string terminated(text);
    AddressBytes bytes{};
    if (text.find('\0') != std::string_view::npos)
        return std::nullopt;
    if (::inet_pton(AF_INET6, terminated.c_str(), bytes.data()) == 1)
        return bytes;
    bytes = {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xff, 0xff};
    if (::inet_pton(AF_INET, terminated.c_str(), &bytes[ipv4Offset]) == 1)
        return bytes;
    return std::nullopt;
}

struct AddressRange {
    std::string_view start;
    std::size_t bits = 0;

    bool holds(const AddressBytes& address) const {
        const AddressBytes first = addressBytes(start).value_or(AddressBytes());
        const std::size_t length = start.find(':') == std::string_view::npos ? ipv4Offset * 8 + bits : bits;
        for (std::size_t bit = 0; bit < std::min(length, address.size() * 8); ++bit)
            if (((address[bit / 8] ^ first[bit / 8]) & (0x80U >> bit % 8)) != 0)
                return false;
        return true;
    }
};

constexpr AddressRange everyIpv4Address{"0.0.0.0", 0};

constexpr std::array<AddressRange, 16> privateRanges{{
    {"0.0.0.0", 8}, // Linux takes 0.0.0.0 for loopback
    {"10.0.0.0", 8},
    {"100.64.0.0", 10},
    {"127.0.0.0", 8},
    {"168.63.129.16", 32}, // Azure's host agent; other clouds' services lie in the ranges around it
    {"169.254.0.0", 16},
    {"172.16.0.0", 12},
    {"192.0.0.0", 24},
    {"192.168.0.0", 16},
    {"224.0.0.0", 3},
    {"::", 96},
    {"64:ff9b:1::", 48},
    {"fc00::", 7},
    {"fe80::", 10},
    {"fec0::", 10},
    {"ff00::", 8},
}};

// NAT64 and 6to4 gateways pass a connection on to the IPv4 address that lies inside the IPv6 one.
AddressBytes beyondGateway(const AddressBytes& address) {
    const bool nat64 = AddressRange{"64:ff9b::", 96}.holds(address);
    if (!nat64 && !AddressRange{"2002::", 16}.holds(address))
        return address;
    AddressBytes inner{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xff, 0xff};
    std::copy_n(&address[nat64 ? ipv4Offset : 2], 4, &inner[ipv4Offset]);
    return inner;
}

} // namespace

std::optional<std::string> canonicalAddress(std::string_view text) {
    const std::optional<AddressBytes> bytes = addressBytes(text);
    if (!bytes)
        return std::nullopt;
    std::array<char, INET6_ADDRSTRLEN> spelling{};
    const bool ipv4 = everyIpv4Address.holds(*bytes);
    return ::inet_ntop(ipv4 ? AF_INET : AF_INET6, &(*bytes)[ipv4 ? ipv4Offset : 0], spelling.data(),
                       spelling.size());
}

bool isPrivateAddress(std::string_view text) {
    const std::optional<AddressBytes> bytes = addressBytes(text);
    if (!bytes)
        return false;
    const AddressBytes address = beyondGateway(*bytes);
    return std::ranges::any_of(privateRanges,
                               [&](const AddressRange& range) { return range.holds(address); });
}

bool isLoopbackAddress(std::string_view text) {
    const std::optional<AddressBytes> bytes = addressBytes(text);
    return bytes && (AddressRange{"127.0.0.0", 8}.holds(*bytes) || AddressRange{"::1", 128}.holds(*bytes));
}

bool isAddressInRange(std::string_view text, std::string_view range) {
    const std::size_t slash = range.find('/');
    const std::optional<AddressBytes> bytes = addressBytes(text);
    AddressRange parsed{range.substr(0, slash)};
    return bytes && slash != std::string_view::npos && addressBytes(parsed.start) &&
           std::from_chars(range.data() + slash + 1, range.data() + range.size(), parsed.bits).ec ==
               std::errc() &&
           parsed.holds(*bytes);
}

bool isLocalhost(std::string_view host) {
    return host == "localhost" || host == "127.0.0.1" || host == "::1";
}

} // namespace grantscope
