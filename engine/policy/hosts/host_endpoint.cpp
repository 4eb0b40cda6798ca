#include "engine/policy/hosts/host_endpoint.h"

#include <charconv>
#include <fmt/format.h>

namespace grantscope {
namespace {

constexpr std::string_view addressMark = " at ";

} // namespace

std::string Endpoint::text() const {
    if (host.starts_with('@'))
        return host;
    return host.find(':') != std::string::npos ? fmt::format("[{}]:{}", host, port)
                                               : fmt::format("{}:{}", host, port);
}

std::string Endpoint::textWithAddress() const {
    return address.empty() ? text() : fmt::format("{}{}{}", text(), addressMark, address);
}

Endpoint Endpoint::parse(std::string_view text) {
    Endpoint endpoint{std::string(text)};
    if (text.starts_with('@'))
        return endpoint;
    if (const std::size_t mark = text.find(addressMark); mark != std::string_view::npos) {
        endpoint.address = text.substr(mark + addressMark.size());
        text = text.substr(0, mark);
    }
    const std::size_t colon = text.rfind(':');
    if (colon == std::string_view::npos)
        return endpoint;
    endpoint.host = text.starts_with('[') && colon >= 2 ? text.substr(1, colon - 2) : text.substr(0, colon);
    std::from_chars(text.data() + colon + 1, text.data() + text.size(), endpoint.port);
    return endpoint;
}

} // namespace grantscope
