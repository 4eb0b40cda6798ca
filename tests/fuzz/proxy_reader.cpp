#include "tests/fuzz/proxy_reader.h"

#include "engine/base/error.h"
#include "engine/policy/hosts/host_pattern.h"
#include "engine/sandbox/network/proxy_messages.h"
#include "tests/fuzz/readers.h"

namespace grantscope::test {
namespace {

struct ForwardedRequest {
    ProxyRequest request;
    std::string sent; ///< to the operator's own proxy
};

std::string_view takePiece(std::string_view& bytes, std::size_t size) {
    const std::string_view piece = bytes.substr(0, size);
    bytes.remove_prefix(piece.size());
    return piece;
}

std::optional<ForwardedRequest> forwardInPieces(std::string_view bytes, std::size_t piece) {
    try {
        HttpReader reader(HttpReader::Kind::Request);
        while (!bytes.empty() && reader.head() == nullptr)
            reader.feed(takePiece(bytes, piece));
        if (reader.head() == nullptr)
            return std::nullopt;
        ForwardedRequest forwarded{ProxyRequest::of(*reader.head())};
        if (forwarded.request.kind != ProxyRequest::Kind::Forward)
            return forwarded;
        forwarded.sent = forwardedHead(*reader.head(), forwarded.request, "");
        BodyForwarder body(std::move(reader));
        for (forwarded.sent += body.forward({}); !bytes.empty();)
            forwarded.sent += body.forward(takePiece(bytes, piece));
        return forwarded;
    } catch (const Error&) {
        return std::nullopt;
    }
}

// Gives the body.
std::string checkForwarded(const ForwardedRequest& forwarded) {
    const Endpoint& endpoint = forwarded.request.endpoint;
    promise(readEndpoint(endpoint.text(), 1) == endpoint, "a host has one spelling");
    if (forwarded.sent.empty() || forwarded.sent.size() > httpHeadLimit)
        return {};
    HttpReader next(HttpReader::Kind::Request);
    next.feed(forwarded.sent);
    promise(next.head() != nullptr && ProxyRequest::of(*next.head()).endpoint == endpoint,
            "the next hop is asked for the host that was judged");
    const std::string rest = next.takeRest(); // of an unfinished body, a little of its framing
    promise(rest.empty() || (!next.isDone() && rest.size() < 5), "no second request is passed on");
    const std::string_view head = std::string_view(forwarded.sent).substr(0, forwarded.sent.find("\r\n\r\n"));
    for (std::size_t at = 0; at < head.size(); ++at)
        promise(head[at] != '\0' && (head[at] == '\r') == (head.substr(at + 1, 1) == "\n"),
                "a line of the head ends in one way only");
    return next.takeBody();
}

bool isAnswer(std::string_view bytes, std::size_t piece) {
    try {
        AnswerForwarder answer;
        while (!bytes.empty())
            answer.forward(takePiece(bytes, piece));
        return answer.isDone();
    } catch (const Error&) {
        return false;
    }
}

} // namespace

bool exerciseProxy(std::string_view bytes) {
    const std::size_t piece = 1 + bytes.size() % 61;
    const std::optional<ForwardedRequest> whole = forwardInPieces(bytes, bytes.size());
    const std::optional<ForwardedRequest> pieces = forwardInPieces(bytes, piece);
    const std::string body = whole ? checkForwarded(*whole) : "";
    if (pieces && whole)
        promise(pieces->request.endpoint == whole->request.endpoint && checkForwarded(*pieces) == body,
                "a request reads the same in any pieces");
    else if (pieces)
        checkForwarded(*pieces);
    return isAnswer(bytes, piece) || whole.has_value();
}

} // namespace grantscope::test
