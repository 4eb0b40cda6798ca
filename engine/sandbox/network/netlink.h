#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <vector>

namespace grantscope {

template <typename Plain>
std::string bytesOfStruct(const Plain& value) {
    return {reinterpret_cast<const char*>(&value), sizeof value};
}

/// What the bytes lack stays zero.
template <typename Plain>
Plain structOfBytes(std::string_view bytes) {
    Plain value{};
    std::memcpy(&value, bytes.data(), std::min(bytes.size(), sizeof value));
    return value;
}

std::string netlinkAttribute(std::uint16_t type, std::string_view value);

struct NetlinkAnswer {
    int error = 0;
    std::vector<std::string> messages; ///< without their headers
};

/// Sends one request, and reads all of the answer.
NetlinkAnswer askKernel(int socket, std::uint16_t type, std::uint16_t flags, std::string_view body);

} // namespace grantscope
