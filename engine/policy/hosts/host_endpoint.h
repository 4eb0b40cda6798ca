#pragma once

#include <string>
#include <string_view>

namespace grantscope {

/// The far end of a connection that has no path.
struct Endpoint {
    std::string host; ///< a name or an address; `@name` for an abstract socket, which has no port
    int port = 0;
    std::string address; ///< what the name resolved to, once it has been looked up

    /// `host:port`, with brackets around an IPv6 address.
    std::string text() const;
    /// The same, followed by ` at ADDRESS` if there is one.
    std::string textWithAddress() const;
    /// Reads either of those back. For what a person or a tool wrote, there is readEndpoint.
    static Endpoint parse(std::string_view text);

    bool operator==(const Endpoint&) const = default;
};

} // namespace grantscope
