#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace grantscope {

/// The most that the first line and the fields of a message may take together.
constexpr std::size_t httpHeadLimit = std::size_t{64} << 10U;

struct HttpHead {
    std::string method; ///< with the target, of a request
    std::string target;
    int status = 0; ///< with the phrase, of a response
    std::string phrase;
    bool isVersion10 = false;
    std::vector<std::pair<std::string, std::string>> fields;
    std::optional<unsigned long long> contentLength;
    bool chunked = false;

    bool operator==(const HttpHead&) const = default;
};

/// Reads one HTTP/1 message from bytes that come in any pieces. Of a response it reads just the head.
class HttpReader {
public:
    enum class Kind { Request, Response };

    explicit HttpReader(Kind kind);
    HttpReader(HttpReader&& other) noexcept;
    HttpReader& operator=(HttpReader&& other) noexcept;
    ~HttpReader();

    /// Throws Error for bytes that are no such message, or past httpHeadLimit.
    void feed(std::string_view bytes);

    /// Null until all of it has come.
    const HttpHead* head() const;
    /// What has come of the body since the last call, without the framing of chunks.
    std::string takeBody();
    bool isDone() const;
    /// Once it is done: the bytes that came after the message.
    std::string takeRest();

private:
    struct State;
    std::unique_ptr<State> state_;
};

} // namespace grantscope
