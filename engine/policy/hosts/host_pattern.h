#pragma once

#include "engine/policy/hosts/host_endpoint.h"

#include <optional>
#include <vector>

namespace grantscope {

/// An entry of `allow_hosts` or `deny_hosts`, such as `example.com`, `*.example.com:8443` or `[fd00::1]:*`.
struct HostPattern {
    static constexpr int webPorts = 0; ///< 80 and 443, which an entry without a port means
    static constexpr int everyPort = -1;

    std::string host; ///< in lower case with no final dot: a name, an address, `*.name` or `*`
    int port = webPorts;

    /// Throws an Error that says what to write in its place.
    static HostPattern parse(std::string_view written);

    /// The narrowest entry that a person would write for the endpoint: no port for 80 and 443.
    static HostPattern naming(const Endpoint& endpoint);

    /// The one spelling of this pattern.
    std::string text() const;

    bool isWildcard() const { return host.starts_with('*'); }
    /// Empty for everyPort.
    std::vector<int> ports() const;

    bool matches(std::string_view name, int onPort) const;
    /// Whether it matches all that the other does.
    bool covers(const HostPattern& other) const;
    /// What both match, if anything.
    std::optional<HostPattern> sharedWith(const HostPattern& other) const;

    // NOLINTNEXTLINE(modernize-use-nullptr): Clang 14 takes the comparison with 0 for a pointer
    auto operator<=>(const HostPattern&) const = default;
};

/// Why the text is no HostPattern, if it is none.
std::optional<std::string> hostSpellingProblem(std::string_view written);

/// One host and port, from `HOST[:PORT]` as a person or a tool wrote it. Throws for anything else.
Endpoint readEndpoint(std::string_view written, int defaultPort);

/// ASCII letters in lower case, as host names and HTTP's field names are compared.
std::string foldedCase(std::string_view text);

} // namespace grantscope
