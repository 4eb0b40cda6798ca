#include "engine/sandbox/network/proxy_messages.h"

#include "engine/base/text.h"
#include "engine/policy/hosts/host_pattern.h"

#include <fmt/format.h>
#include <set>

namespace grantscope {
namespace {

// The members of a list such as `Connection: close, x-hop`, from all the fields of that name.
std::vector<std::string> listedIn(const HttpHead& head, std::string_view field) {
    std::vector<std::string> members;
    for (const auto& [name, value] : head.fields)
        if (foldedCase(name) == field)
            for (const std::string_view member : splitText(value, ','))
                if (!trimmed(member).empty())
                    members.emplace_back(trimmed(member));
    return members;
}

// Over another version of HTTP, or over TLS, a tool could ask the operator's proxy for hosts that we never
// judged.
std::string upgradeToOffer(const HttpHead& head) {
    std::vector<std::string> protocols = listedIn(head, "upgrade");
    std::erase_if(protocols, [](const std::string& protocol) {
        const std::string name = foldedCase(protocol);
        return name.starts_with("h2") || name.starts_with("http") || name.starts_with("tls");
    });
    return head.isVersion10 ? "" : joinText(protocols, ", ");
}

std::string connectionFields(std::string_view upgrade, bool closes) {
    if (upgrade.empty())
        return closes ? "Connection: close\r\n" : "";
    return fmt::format("Upgrade: {}\r\nConnection: Upgrade{}\r\n", upgrade, closes ? ", close" : "");
}

// Without those that concern one hop alone (RFC 9110, 7.6.1). The caller writes its own in place of
// `replaced`.
std::string fieldsToPassOn(const HttpHead& head, std::set<std::string> replaced) {
    for (const std::string& option : listedIn(head, "connection"))
        if (std::string name = foldedCase(option); name != "content-length" && name != "transfer-encoding")
            replaced.insert(std::move(name));
    replaced.insert({"connection", "keep-alive", "proxy-connection", "proxy-authorization",
                     "proxy-authenticate", "te", "upgrade", "http2-settings"});
    std::string text;
    for (const auto& [name, value] : head.fields)
        if (!replaced.contains(foldedCase(name)))
            text += fmt::format("{}: {}\r\n", name, value);
    return text;
}

void requirePlainFraming(const HttpHead& head) {
    for (const auto& [name, value] : head.fields)
        if (foldedCase(name) == "transfer-encoding" &&
            (foldedCase(value) != "chunked" || head.contentLength || head.isVersion10))
            throw Error("the length of its body is unclear");
}

std::string_view httpVersionOf(const HttpHead& head) {
    return head.isVersion10 ? "HTTP/1.0" : "HTTP/1.1";
}

} // namespace

ProxyRequest ProxyRequest::of(const HttpHead& head) {
    requirePlainFraming(head);
    if (head.method == "CONNECT") {
        if (head.chunked || head.contentLength.value_or(0) > 0)
            throw Error("CONNECT takes no body");
        return {Kind::Tunnel, readEndpoint(head.target, 443)};
    }
    const std::string_view target = head.target;
    const std::size_t mark = target.find("://");
    const std::string scheme = foldedCase(target.substr(0, mark));
    if (mark == std::string_view::npos || (scheme != "http" && scheme != "https"))
        throw Error("a proxy takes CONNECT, or a URL that starts with http://");
    const std::string_view rest = target.substr(mark + 3);
    const std::size_t pathStart = std::min(rest.find_first_of("/?#"), rest.size());
    std::string_view authority = rest.substr(0, pathStart);
    authority.remove_prefix(authority.rfind('@') + 1); // a user and a password, if any
    const std::string_view path = rest.substr(pathStart, rest.find('#') - pathStart);
    return {scheme == "http" ? Kind::Forward : Kind::Other,
            readEndpoint(authority, scheme == "http" ? 80 : 443),
            fmt::format("{}{}", path.starts_with('/') ? "" : "/", path), upgradeToOffer(head)};
}

std::string forwardedHead(const HttpHead& head, const ProxyRequest& request,
                          const std::optional<std::string>& proxyFields) {
    const Endpoint& endpoint = request.endpoint;
    const std::string authority =
        HostPattern{endpoint.host, endpoint.port == 80 ? HostPattern::webPorts : endpoint.port}.text();
    const std::string framing = head.chunked ? "Transfer-Encoding: chunked\r\n"
                                : head.contentLength
                                    ? fmt::format("Content-Length: {}\r\n", *head.contentLength)
                                    : "";
    return fmt::format("{} {}{} {}\r\nHost: {}\r\n{}{}{}{}\r\n", head.method,
                       proxyFields ? "http://" + authority : "", request.path, httpVersionOf(head), authority,
                       fieldsToPassOn(head, {"host", "content-length", "transfer-encoding", "trailer"}),
                       framing, proxyFields.value_or(""),
                       connectionFields(request.upgrade, request.upgrade.empty()));
}

std::string BodyForwarder::forward(std::string_view bytes) {
    if (ended_) {
        if (earlyBytes_.size() <= httpHeadLimit)
            earlyBytes_ += bytes;
        return {};
    }
    reader_.feed(bytes);
    ended_ = reader_.isDone();
    if (ended_)
        earlyBytes_ = reader_.takeRest();
    std::string body = reader_.takeBody();
    if (!reader_.head()->chunked)
        return body;
    return (body.empty() ? "" : fmt::format("{:x}\r\n{}\r\n", body.size(), body)) +
           (ended_ ? "0\r\n\r\n" : "");
}

std::string BodyForwarder::takeEarlyBytes() {
    if (!ended_ || earlyBytes_.size() > httpHeadLimit)
        throw Error("the tool sent too much before the server switched protocols");
    return std::move(earlyBytes_);
}

std::string AnswerForwarder::forward(std::string_view bytes) {
    if (done_)
        return std::string(bytes);
    std::string passed;
    for (reader_.feed(bytes); reader_.isDone();) {
        const HttpHead& head = *reader_.head();
        switched_ = head.status == 101;
        if (switched_ && !offeredUpgrade_)
            throw Error("the server switched protocols unasked");
        done_ = switched_ || head.status >= 200; // others, such as 100 Continue, come before the real answer
        const std::string upgrade =
            switched_ || head.status == 426 ? joinText(listedIn(head, "upgrade"), ", ") : "";
        passed += fmt::format("{} {:03} {}\r\n{}{}\r\n", httpVersionOf(head), head.status, head.phrase,
                              fieldsToPassOn(head, {}), connectionFields(upgrade, done_ && !switched_));
        const std::string rest = reader_.takeRest();
        if (done_)
            return passed.append(rest);
        reader_ = HttpReader(HttpReader::Kind::Response);
        reader_.feed(rest);
    }
    return passed;
}

std::string proxyAnswer(int status, std::string_view sentence) {
    const std::string line = printable(sentence);
    return fmt::format(
        "HTTP/1.1 {0} {1}\r\nContent-Type: text/plain; charset=utf-8\r\nContent-Length: {2}\r\n"
        "{3}Connection: close\r\n\r\n{1}\n",
        status, line, line.size() + 1, status == 403 ? "X-Proxy-Error: refused-by-policy\r\n" : "");
}

} // namespace grantscope
