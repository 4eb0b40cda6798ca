#include "engine/sandbox/network/proxy_connection.h"

#include "engine/base/error.h"
#include "engine/policy/hosts/host_address.h"
#include "engine/policy/words.h"
#include "engine/sandbox/network/proxy_messages.h"
#include "engine/sandbox/network/relay.h"
#include "engine/sandbox/network/upstream.h"

#include <fmt/format.h>
#include <netinet/tcp.h>

namespace grantscope {
namespace {

// Ends a connection with an answer of the proxy's own.
class ProxyFailure : public std::runtime_error {
public:
    ProxyFailure(int code, const std::string& sentence) : std::runtime_error(sentence), status(code) {}
    int status;
};

// A reset, unlike a plain close, cannot pass for the end of a download.
void resetOnClose(int socket) {
    const linger atOnce{1, 0};
    ::setsockopt(socket, SOL_SOCKET, SO_LINGER, &atOnce, sizeof atOnce);
}

class ProxyConnection {
public:
    ProxyConnection(int client, const ConnectionContext& context)
        : client_(client), context_(context), policy_(context.policy()) {}

    void serveRequest() {
        try {
            HttpReader reader(HttpReader::Kind::Request);
            const std::optional<ProxyRequest> request = readRequest(reader);
            if (!request)
                return;
            connect(request->endpoint, request->kind);
            if (request->kind == ProxyRequest::Kind::Tunnel)
                tunnel(reader.takeRest());
            else
                forward(*request, std::move(reader));
        } catch (const ProxyFailure& failure) {
            answer(failure);
        }
    }

    void carry(const Endpoint& destination) {
        connect(destination, ProxyRequest::Kind::Tunnel);
        passUnread();
    }

    void carryIntoRun(int port) {
        try {
            server_ = context_.dialler.dial(addressesOf("localhost"), port, patience(context_.limits.dial));
        } catch (const Error& error) {
            context_.onTrouble(
                fmt::format("port {} is published, but a connection found no server on it in the run: {}",
                            port, error.what()));
            throw;
        }
        passUnread();
    }

private:
    void passUnread() {
        Flow outward(client_, server_.get());
        Flow inward(server_.get(), client_, std::move(serversFirstBytes_));
        // A pool of database connections may rest for as long as it likes.
        pass(outward, inward, std::chrono::years(1));
    }

    Patience patience(std::chrono::milliseconds time) const { return {context_.endNotice, time}; }

    static bool readHead(int socket, HttpReader& reader, const Patience& patience) {
        while (reader.head() == nullptr) {
            const std::string bytes = patience.receive(socket);
            if (bytes.empty())
                return false;
            reader.feed(bytes);
        }
        return true;
    }

    std::optional<ProxyRequest> readRequest(HttpReader& reader) const {
        try {
            if (!readHead(client_, reader, patience(context_.limits.head)))
                return std::nullopt;
            return ProxyRequest::of(*reader.head());
        } catch (const Error& error) {
            throw ProxyFailure(400,
                               fmt::format("Grantscope's proxy cannot take this request: {}", error.what()));
        }
    }

    // Throws if the ruling is a refusal that stands. Otherwise the policy may be a newer one.
    void appeal(const Endpoint& endpoint, const HostRuling& ruling) {
        if (!context_.appeal || !context_.appeal(endpoint, ruling)) {
            report(endpoint, ruling);
            throw ProxyFailure(403, fmt::format("Grantscope refused {}: {}", endpoint.textWithAddress(),
                                                wordsFor(ruling.reason)));
        }
        policy_ = context_.policy();
    }

    void report(const Endpoint& endpoint, const HostRuling& ruling) {
        if (!std::exchange(reported_, true))
            context_.onRuling(endpoint, ruling);
    }

    std::vector<std::string> addressesOf(const std::string& host) const {
        if (canonicalAddress(host))
            return {host};
        if (host == "localhost" || host.ends_with(".localhost"))
            return {"127.0.0.1", "::1"};
        std::vector<std::string> addresses = context_.dialler.resolve(host, patience(context_.limits.dial));
        if (addresses.empty())
            throw Error("the name has no address");
        return addresses;
    }

    // Only these are dialled, so a name that resolves elsewhere a moment later gains nothing.
    std::vector<std::string> admittedAddresses(const Endpoint& target) {
        const std::vector<std::string> addresses = addressesOf(target.host);
        const auto judge = [&](const std::string& address) {
            return policy_->hosts().judge({target.host, target.port, address},
                                          context_.dialler.isOwnAddress(address));
        };
        for (;;) {
            std::vector<std::string> admitted;
            std::ranges::copy_if(addresses, std::back_inserter(admitted),
                                 [&](const std::string& address) { return judge(address).admitted(); });
            if (!admitted.empty())
                return admitted;
            appeal({target.host, target.port, addresses.front()}, judge(addresses.front()));
        }
    }

    void connect(const Endpoint& target, ProxyRequest::Kind kind) {
        const auto judge = [&] { return policy_->hosts().judge(target); };
        while (!judge().admitted())
            appeal(target, judge());
        try {
            if (kind == ProxyRequest::Kind::Other)
                throw Error("the tool asked the proxy for an https:// URL, and must use CONNECT for that");
            upstream_ = upstreamFor(policy_->machine(), target, kind == ProxyRequest::Kind::Tunnel);
            const std::vector<std::string> addresses =
                upstream_ ? std::vector<std::string>() : admittedAddresses(target);
            report(target, judge());
            if (upstream_)
                connectUpstream(*upstream_, target, kind);
            else
                server_ = context_.dialler.dial(addresses, target.port, patience(context_.limits.dial));
        } catch (const Error& error) {
            report(target, judge());
            context_.onTrouble(
                fmt::format("{} is allowed, but was not reached: {}", target.text(), error.what()));
            throw ProxyFailure(502,
                               fmt::format("Grantscope did not reach {}: {}", target.text(), error.what()));
        }
    }

    void connectUpstream(const UpstreamProxy& proxy, const Endpoint& target, ProxyRequest::Kind kind) {
        const Patience wait = patience(context_.limits.dial);
        HttpReader reader(HttpReader::Kind::Response);
        try {
            server_ = context_.dialler.dial(addressesOf(proxy.endpoint.host), proxy.endpoint.port, wait);
            if (kind != ProxyRequest::Kind::Tunnel)
                return;
            wait.send(server_.get(), fmt::format("CONNECT {0} HTTP/1.1\r\nHost: {0}\r\n{1}\r\n",
                                                 target.text(), proxy.fields));
            if (!readHead(server_.get(), reader, wait))
                throw Error("it hung up");
            if (reader.head()->status / 100 != 2)
                throw Error(fmt::format("it answered {}", reader.head()->status));
        } catch (const Error& error) {
            throw Error(fmt::format("your proxy {}: {}", proxy.endpoint.text(), error.what()));
        }
        serversFirstBytes_ = reader.takeRest();
    }

    void tunnel(std::string clientsFirstBytes) {
        Flow outward(client_, server_.get(), std::move(clientsFirstBytes));
        Flow inward(server_.get(), client_,
                    "HTTP/1.1 200 Connection established\r\n\r\n" + serversFirstBytes_);
        pass(outward, inward, context_.limits.idle);
    }

    void forward(const ProxyRequest& request, HttpReader reader) {
        const std::string head = forwardedHead(*reader.head(), request,
                                               upstream_ ? std::optional(upstream_->fields) : std::nullopt);
        BodyForwarder body(std::move(reader));
        AnswerForwarder answer(!request.upgrade.empty());
        Flow outward(client_, server_.get(), head + body.forward({}));
        Flow inward(server_.get(), client_);
        outward.filter = [&body](std::string& bytes) {
            bytes = body.forward(bytes);
            return true;
        };
        inward.filter = [&](std::string& bytes) {
            bytes = answer.forward(bytes);
            if (answer.hasSwitched())
                outward.dropFilter(body.takeEarlyBytes());
            return !answer.isDone();
        };
        pass(outward, inward, context_.limits.idle);
    }

    void pass(Flow& outward, Flow& inward, std::chrono::milliseconds idleLimit) const {
        const int on = 1; // the two ends have gathered their bytes already
        for (const int socket : {client_, server_.get()})
            ::setsockopt(socket, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
        try {
            relay(outward, inward, context_.endNotice, idleLimit);
        } catch (const Error&) {
            resetOnClose(server_.get());
            throw;
        }
    }

    // Closing with bytes unread would reset the connection, and the tool might miss the answer.
    void answer(const ProxyFailure& failure) const {
        const Patience wait = patience(std::chrono::seconds(2));
        wait.send(client_, proxyAnswer(failure.status, failure.what()));
        ::shutdown(client_, SHUT_WR);
        while (!wait.receive(client_).empty()) {
        }
    }

    int client_;
    const ConnectionContext& context_;
    PolicyViewPtr policy_;
    std::optional<UpstreamProxy> upstream_;
    Descriptor server_;
    std::string serversFirstBytes_;
    bool reported_ = false;
};

} // namespace

void serveProxyConnection(int client, const ConnectionContext& context) {
    try {
        ProxyConnection(client, context).serveRequest();
    } catch (const std::exception&) {
        resetOnClose(client);
    }
}

void serveCarriedConnection(int client, const Endpoint& destination, const ConnectionContext& context) {
    try {
        ProxyConnection(client, context).carry(destination);
    } catch (const std::exception&) {
        resetOnClose(client);
    }
}

void servePublishedConnection(int client, int port, const ConnectionContext& context) {
    try {
        ProxyConnection(client, context).carryIntoRun(port);
    } catch (const std::exception&) {
        resetOnClose(client);
    }
}

} // namespace grantscope
