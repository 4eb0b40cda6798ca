#include "engine/policy/hosts/host_pattern.h"

#include "engine/base/text.h"
#include "engine/policy/hosts/host_address.h"

#include <algorithm>
#include <charconv>
#include <fmt/format.h>

namespace grantscope {
namespace {

constexpr std::size_t hostNameLimit = 253;
constexpr std::size_t hostLabelLimit = 63;

int readPort(std::string_view text) {
    if (text == "*")
        return HostPattern::everyPort;
    int port = 0;
    const char* end = text.data() + text.size();
    if (std::from_chars(text.data(), end, port).ptr != end || port < 1 || port > 65535)
        throw Error("a port is a number from 1 to 65535, or * for all");
    return port;
}

// The C library would take `127.1`, `2130706433` and `0x7f000001` for addresses, which no rule would match.
bool looksNumeric(std::string_view label) {
    return label.starts_with("0x") ? label.find_first_not_of("0123456789abcdef", 2) == std::string_view::npos
                                   : label.find_first_not_of("0123456789") == std::string_view::npos;
}

void checkHostName(std::string_view name) {
    if (name.find('*') != std::string_view::npos)
        throw Error("a * stands only at the start, as in *.example.com");
    if (std::ranges::any_of(name, [](unsigned char c) { return c >= 0x80; }))
        throw Error("write an international name in its xn-- form");
    if (name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-_.") != std::string_view::npos)
        throw Error("a name has only letters, digits, hyphens, underscores and dots");
    if (name.starts_with('.'))
        throw Error(fmt::format("for the names beneath it, write *{}", name.substr(0, hostNameLimit)));
    if (name.empty() || name.ends_with('.') || name.find("..") != std::string_view::npos)
        throw Error("a name, or a part of it, is empty");
    const std::vector<std::string_view> labels = splitText(name, '.');
    if (name.size() > hostNameLimit ||
        std::ranges::any_of(labels, [](std::string_view label) { return label.size() > hostLabelLimit; }))
        throw Error("a name has at most 253 characters, and 63 between dots");
    if (looksNumeric(labels.back()))
        throw Error("an IPv4 address is four numbers from 0 to 255, with no leading zeros");
}

std::string readHost(std::string_view written) {
    const bool bracketed = written.starts_with('[') && written.ends_with(']');
    std::string host = foldedCase(bracketed ? written.substr(1, written.size() - 2) : written);
    if (host.ends_with('.'))
        host.pop_back();
    if (const std::optional<std::string> address = canonicalAddress(host))
        return *address;
    if (bracketed)
        throw Error("brackets hold an IPv6 address");
    if (host != "*")
        checkHostName(std::string_view(host).substr(host.starts_with("*.") ? 2 : 0));
    return host;
}

HostPattern readPattern(std::string_view text) {
    if (const std::size_t scheme = text.find("://"); scheme != std::string_view::npos) {
        std::string_view host = text.substr(scheme + 3);
        host = host.substr(0, host.find('/'));
        throw Error("write just the host of a URL, as in " +
                    printable(host.substr(host.rfind('@') + 1, hostNameLimit)));
    }
    if (text.find('/') != std::string_view::npos)
        throw Error("a host has no path, and addresses are listed one by one");
    const std::size_t colon = text.rfind(':');
    const bool bareIpv6 = !text.starts_with('[') && text.find(':') != colon;
    if (colon == std::string_view::npos || text.ends_with(']') || bareIpv6)
        return {readHost(text)};
    return {readHost(text.substr(0, colon)), readPort(text.substr(colon + 1))};
}

bool coversHost(std::string_view outer, std::string_view inner) {
    if (outer.starts_with('*'))
        return inner.ends_with(outer.substr(1));
    return outer == inner || (isLocalhost(outer) && isLocalhost(inner));
}

bool coversPort(int outer, int inner) {
    return outer == inner || outer == HostPattern::everyPort ||
           (outer == HostPattern::webPorts && (inner == 80 || inner == 443));
}

} // namespace

HostPattern HostPattern::parse(std::string_view written) {
    try {
        return readPattern(trimmed(written));
    } catch (const Error& error) {
        throw Error(fmt::format(R"("{}" is not a host: {})", printable(written.substr(0, hostNameLimit)),
                                error.what()));
    }
}

HostPattern HostPattern::naming(const Endpoint& endpoint) {
    if (isLocalhost(endpoint.host))
        return {"localhost", endpoint.port};
    return {endpoint.host, coversPort(webPorts, endpoint.port) ? webPorts : endpoint.port};
}

std::string HostPattern::text() const {
    const std::string name = host.find(':') != std::string::npos ? '[' + host + ']' : host;
    return port == webPorts ? name : name + ':' + (port == everyPort ? "*" : std::to_string(port));
}

std::vector<int> HostPattern::ports() const {
    return port == everyPort  ? std::vector<int>()
           : port == webPorts ? std::vector{80, 443}
                              : std::vector{port};
}

bool HostPattern::matches(std::string_view name, int onPort) const {
    return coversPort(port, onPort) && coversHost(host, name);
}

bool HostPattern::covers(const HostPattern& other) const {
    return matches(other.host, other.port);
}

std::optional<HostPattern> HostPattern::sharedWith(const HostPattern& other) const {
    const bool hostsMeet = coversHost(host, other.host) || coversHost(other.host, host);
    if (!hostsMeet || (!coversPort(port, other.port) && !coversPort(other.port, port)))
        return std::nullopt;
    return HostPattern{coversHost(other.host, host) ? host : other.host,
                       coversPort(other.port, port) ? port : other.port};
}

std::optional<std::string> hostSpellingProblem(std::string_view written) {
    try {
        HostPattern::parse(written);
        return std::nullopt;
    } catch (const Error& error) {
        return error.what();
    }
}

Endpoint readEndpoint(std::string_view written, int defaultPort) {
    const HostPattern pattern = HostPattern::parse(written);
    if (pattern.isWildcard() || pattern.port == HostPattern::everyPort)
        throw Error(fmt::format(R"("{}" is a pattern; give one host and port)", pattern.text()));
    return {pattern.host, pattern.port == HostPattern::webPorts ? defaultPort : pattern.port};
}

std::string foldedCase(std::string_view text) {
    std::string folded(text);
    for (char& c : folded)
        if (c >= 'A' && c <= 'Z')
            c = static_cast<char>(c - 'A' + 'a');
    return folded;
}

} // namespace grantscope
