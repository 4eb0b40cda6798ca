#include "engine/sandbox/network/upstream.h"

#include "engine/base/text.h"
#include "engine/policy/hosts/host_address.h"
#include "engine/policy/hosts/host_pattern.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <fmt/format.h>

namespace grantscope {
namespace {

std::string withoutPercentEscapes(std::string_view text) {
    std::string bytes;
    while (!text.empty()) {
        unsigned char byte = 0;
        const bool escaped = text.size() >= 3 && text[0] == '%' &&
                             std::from_chars(&text[1], text.data() + 3, byte, 16).ptr == text.data() + 3;
        bytes += escaped ? static_cast<char>(byte) : text[0];
        text.remove_prefix(escaped ? 3 : 1);
    }
    return bytes;
}

std::string inBase64(std::string_view bytes) {
    constexpr std::string_view digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    std::string text;
    for (std::size_t at = 0; at < bytes.size(); at += 3) {
        const std::string_view group = bytes.substr(at, 3);
        unsigned bits = 0;
        for (std::size_t i = 0; i < 3; ++i)
            bits = bits << 8U | (i < group.size() ? static_cast<unsigned char>(group[i]) : 0U);
        for (std::size_t i = 0; i < 4; ++i)
            text += i <= group.size() ? digits[bits >> (18 - 6 * i) & 63U] : '=';
    }
    return text;
}

// An entry of no_proxy stands for a name and all beneath it, or for a range of addresses.
bool bypasses(std::string_view entry, const Endpoint& target) {
    if (entry.find('/') != std::string_view::npos)
        return isAddressInRange(target.host, entry);
    entry.remove_prefix(entry.starts_with("*.") ? 2 : entry.starts_with('.') ? 1 : 0);
    if (hostSpellingProblem(entry))
        return false; // other programs pass over such an entry too
    HostPattern pattern = HostPattern::parse(entry);
    if (pattern.port == HostPattern::webPorts)
        pattern.port = HostPattern::everyPort;
    return pattern.matches(target.host, target.port) ||
           HostPattern{"*." + pattern.host, pattern.port}.matches(target.host, target.port);
}

UpstreamProxy readProxyUrl(std::string_view url, std::string_view variable) {
    if (const std::size_t mark = url.find("://"); mark != std::string_view::npos) {
        if (foldedCase(url.substr(0, mark)) != "http")
            throw Error(fmt::format("your {} is not an http:// proxy, the one kind that Grantscope can use",
                                    variable));
        url.remove_prefix(mark + 3);
    }
    UpstreamProxy proxy;
    if (const std::size_t at = url.rfind('@'); at != std::string_view::npos) {
        const std::string_view user = url.substr(0, at);
        proxy.fields = fmt::format(
            "Proxy-Authorization: Basic {}\r\n",
            inBase64(withoutPercentEscapes(user) + (user.find(':') == std::string_view::npos ? ":" : "")));
        url.remove_prefix(at + 1);
    }
    try {
        proxy.endpoint = readEndpoint(url.substr(0, url.find('/')), 80);
    } catch (const Error&) {
        throw Error(fmt::format("your {} is not of the form http://HOST:PORT", variable));
    }
    return proxy;
}

} // namespace

std::optional<UpstreamProxy> upstreamFor(const Machine& operatorMachine, const Endpoint& target,
                                         bool isTunnel) {
    if (target.host == "localhost" || target.host.ends_with(".localhost") || isLoopbackAddress(target.host))
        return std::nullopt;
    const std::string exceptions = replaceEvery(
        operatorMachine.variable("no_proxy").value_or(operatorMachine.variable("NO_PROXY").value_or("")), " ",
        ",");
    for (const std::string_view entry : splitText(exceptions, ','))
        if (bypasses(entry, target))
            return std::nullopt;
    for (const char* name : {isTunnel ? "https_proxy" : "http_proxy", isTunnel ? "HTTPS_PROXY" : "HTTP_PROXY",
                             "all_proxy", "ALL_PROXY"})
        if (const std::optional<std::string> url = operatorMachine.variable(name))
            return readProxyUrl(trimmed(*url), name);
    return std::nullopt;
}

bool isOperatorsProxy(const Machine& operatorMachine, const Endpoint& endpoint) {
    constexpr std::array names{"https_proxy", "HTTPS_PROXY", "http_proxy",
                               "HTTP_PROXY",  "all_proxy",   "ALL_PROXY"};
    return std::ranges::any_of(names, [&](const char* name) {
        try {
            const std::optional<std::string> url = operatorMachine.variable(name);
            return url && readProxyUrl(trimmed(*url), name).endpoint == endpoint;
        } catch (const Error&) {
            return false;
        }
    });
}

} // namespace grantscope
