// The only file that sees Boost.Beast, and a unit of its own, because those headers are slow to compile.

#include "engine/sandbox/network/http_reader.h"

#include "engine/base/error.h"

#include <boost/beast/http/parser.hpp>
#include <functional>
#include <limits>
#include <variant>

namespace grantscope {
namespace {

namespace http = boost::beast::http;
using boost::beast::error_code;

// Beast's own string body would reserve as much as a message claims to have.
struct GrowingBody {
    using value_type = std::string;

    class reader {
    public:
        template <bool IsRequest, typename Fields>
        reader(http::header<IsRequest, Fields>& /*head*/, std::string& body) : body_(body) {}

        void init(const boost::optional<std::uint64_t>& /*length*/, error_code& error) { error = {}; }
        void finish(error_code& error) { error = {}; }
        std::size_t put(const boost::asio::const_buffer& bytes, error_code& error) {
            error = {};
            body_.append(static_cast<const char*>(bytes.data()), bytes.size());
            return bytes.size();
        }

    private:
        std::string& body_;
    };
};

using RequestParser = http::request_parser<GrowingBody>;
using ResponseParser = http::response_parser<GrowingBody>;

template <typename Parser>
HttpHead headOf(const Parser& parser) {
    const auto& message = parser.get();
    HttpHead head{.isVersion10 = message.version() == 10, .chunked = parser.chunked()};
    if constexpr (Parser::is_request::value) {
        head.method = std::string(message.method_string());
        head.target = std::string(message.target());
    } else {
        head.status = static_cast<int>(message.result_int());
        head.phrase = std::string(message.reason());
    }
    if (const auto length = parser.content_length())
        head.contentLength = *length;
    for (const auto& field : message)
        head.fields.emplace_back(std::string(field.name_string()), std::string(field.value()));
    return head;
}

} // namespace

struct HttpReader::State {
    std::variant<RequestParser, ResponseParser> anyParser;
    std::optional<HttpHead> head;
    std::string unread;
    bool done = false;
    std::optional<std::uint64_t> chunkSize; ///< of the latest
    std::function<void(std::uint64_t, boost::beast::string_view, error_code&)> onChunk =
        [this](std::uint64_t size, boost::beast::string_view /*extensions*/, error_code& /*error*/) {
            chunkSize = size;
        };

    template <typename Parser>
    void read(Parser& parser) {
        std::string_view rest = unread;
        while (!done && !rest.empty()) {
            // A head goes to Beast only once it is whole, so that the limit is ours and in one place.
            const std::string_view piece = rest.substr(0, httpHeadLimit);
            const bool incomplete = !head && piece.find("\r\n\r\n") == std::string_view::npos;
            if (incomplete)
                checkStart<Parser>(piece);
            const std::size_t used = incomplete ? 0 : put(parser, piece);
            if (used == 0 && piece.size() == httpHeadLimit)
                throw Error("its head is larger than 64 KiB");
            if (used == 0)
                break;
            rest.remove_prefix(used);
            if (!head && parser.is_header_done())
                head = headOf(parser);
            done = Parser::is_request::value ? parser.is_done() : head.has_value();
        }
        unread.erase(0, unread.size() - rest.size());
    }

    template <typename Parser>
    std::size_t put(Parser& parser, std::string_view piece) {
        // Beast 1.74 fails an assertion if it gets less at once than the shortest chunked body.
        if (head && head->chunked && !chunkSize && piece.size() < std::string_view("0\r\n\r\n").size())
            return 0;
        error_code error;
        const std::size_t used = parser.put(boost::asio::const_buffer(piece.data(), piece.size()), error);
        if (error && error != http::error::need_more)
            throw Error(error.message());
        // For some malformed fields Beast asks for more, although it has them all.
        if (!parser.is_header_done() || (chunkSize == 0 && !parser.is_done()))
            throw Error("one of its fields is malformed");
        return used;
    }

    // A client that speaks something else, such as TLS or SOCKS, would otherwise wait for an answer in vain.
    template <typename Parser>
    static void checkStart(std::string_view bytes) {
        const char first = bytes.front();
        if (Parser::is_request::value ? first < 'A' || first > 'z' : first != 'H')
            throw Error("it is not HTTP");
    }
};

HttpReader::HttpReader(Kind kind) : state_(std::make_unique<State>()) {
    if (kind == Kind::Response)
        state_->anyParser.emplace<ResponseParser>();
    std::visit(
        [this](auto& parser) {
            parser.on_chunk_header(state_->onChunk);
            parser.header_limit(httpHeadLimit);
            parser.body_limit(std::numeric_limits<std::uint64_t>::max());
        },
        state_->anyParser);
}

HttpReader::HttpReader(HttpReader&& other) noexcept = default;
HttpReader& HttpReader::operator=(HttpReader&& other) noexcept = default;
HttpReader::~HttpReader() = default;

void HttpReader::feed(std::string_view bytes) {
    state_->unread += bytes;
    try {
        std::visit([this](auto& parser) { state_->read(parser); }, state_->anyParser);
    } catch (const std::length_error&) {
        throw Error("one of its fields is too long");
    }
}

const HttpHead* HttpReader::head() const {
    const std::optional<HttpHead>& head = state_->head;
    return head ? &*head : nullptr;
}

std::string HttpReader::takeBody() {
    return std::visit([](auto& parser) { return std::exchange(parser.get().body(), {}); }, state_->anyParser);
}

bool HttpReader::isDone() const {
    return state_->done;
}

std::string HttpReader::takeRest() {
    return std::exchange(state_->unread, {});
}

} // namespace grantscope
