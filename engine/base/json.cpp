#include "engine/base/json.h"

namespace grantscope {

std::string dumpJson(const Json& value, int indent) {
    return value.dump(indent, ' ', true, Json::error_handler_t::replace);
}

std::string jsonErrorCause(const std::exception& error) {
    constexpr std::size_t longest = 200;
    std::string_view text = error.what();
    text = text.substr(0, text.find("; last read:")); // what follows quotes the file, and so perhaps a secret
    for (const std::string_view lead : {" - ", "] "})
        if (const std::size_t at = text.find(lead); at != std::string_view::npos)
            return std::string(text.substr(at + lead.size(), longest));
    return std::string(text);
}

} // namespace grantscope
