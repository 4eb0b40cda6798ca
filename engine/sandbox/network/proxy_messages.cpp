#include "engine/sandbox/network/proxy_messages.h"

#include "engine/base/text.h"
#include "engine/policy/hosts/host_pattern.h"

#include <fmt/format.h>
#include <set>

namespace grantscope {
namespace {

// Those that concern one hop alone. The caller writes its own in place of `replaced`.
std::string fieldsToPassOn(const HttpHead& head, std::set<std::string> replaced) {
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
            fmt::format("{}{}", path.starts_with('/') ? "" : "/", path)};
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
    return fmt::format("{} {}{} {}\r\nHost: {}\r\n{}{}{}Connection: close\r\n\r\n", head.method,
                       proxyFields ? "http://" + authority : "", request.path, httpVersionOf(head), authority,
                       fieldsToPassOn(head, {"host", "content-length", "transfer-encoding", "trailer"}),
                       framing, proxyFields.value_or(""));
}

std::string BodyForwarder::forward(std::string_view bytes) {
    if (ended_)
        return {};
    reader_.feed(bytes);
    ended_ = reader_.isDone();
    std::string body = reader_.takeBody();
    if (!reader_.head()->chunked)
        return body;
    return (body.empty() ? "" : fmt::format("{:x}\r\n{}\r\n", body.size(), body)) +
           (ended_ ? "0\r\n\r\n" : "");
}

std::string AnswerForwarder::forward(std::string_view bytes) {
    if (done_)
        return std::string(bytes);
    std::string passed;
    for (reader_.feed(bytes); reader_.isDone();) {
        const HttpHead& head = *reader_.head();
        done_ = head.status >= 200; // others, such as 100 Continue, come before the real answer
        passed += fmt::format("{} {:03} {}\r\n{}{}\r\n", httpVersionOf(head), head.status, head.phrase,
                              fieldsToPassOn(head, {}), done_ ? "Connection: close\r\n" : "");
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
