#pragma once

#include "engine/policy/hosts/host_endpoint.h"
#include "engine/sandbox/network/http_reader.h"

// What the proxy makes of HTTP. Nothing here touches a socket.
namespace grantscope {

/// What a tool asks of the proxy.
struct ProxyRequest {
    enum class Kind {
        Tunnel,  ///< CONNECT
        Forward, ///< an http:// URL
        Other,   ///< an https:// URL, which only a proxy that opens TLS could fetch
    };

    Kind kind = Kind::Tunnel;
    Endpoint endpoint;
    std::string path;    ///< of a URL, with its query
    std::string upgrade; ///< the protocols of its Upgrade field that are offered to the server

    /// Throws Error for a request that is not meant for a proxy, or that servers could take in two ways.
    static ProxyRequest of(const HttpHead& head);
};

/// The head to send on, which names no host but the one that was judged. With `proxyFields`, which may be
/// empty, it is for the operator's own proxy; without, for the server.
std::string forwardedHead(const HttpHead& head, const ProxyRequest& request,
                          const std::optional<std::string>& proxyFields);

/// Passes on the body of one request, framed anew, and drops all that follows: a second request could name
/// another host.
class BodyForwarder {
public:
    /// The reader has a head.
    explicit BodyForwarder(HttpReader reader) : reader_(std::move(reader)) {}

    std::string forward(std::string_view bytes);
    /// What followed the request, for a server that has switched to another protocol.
    std::string takeEarlyBytes();

private:
    HttpReader reader_;
    std::string earlyBytes_;
    bool ended_ = false;
};

/// Tells the tool, in the head of the answer, that this connection serves no second request.
class AnswerForwarder {
public:
    explicit AnswerForwarder(bool offeredUpgrade = false) : offeredUpgrade_(offeredUpgrade) {}

    std::string forward(std::string_view bytes);
    /// From then on, bytes need not pass through here.
    bool isDone() const { return done_; }
    /// Whether the server took up the offer, so that the connection is a tunnel from here on.
    bool hasSwitched() const { return switched_; }

private:
    HttpReader reader_{HttpReader::Kind::Response};
    bool offeredUpgrade_;
    bool switched_ = false;
    bool done_ = false;
};

/// An answer of the proxy's own. Many tools show only the status line, so the sentence is there too.
std::string proxyAnswer(int status, std::string_view sentence);

} // namespace grantscope
