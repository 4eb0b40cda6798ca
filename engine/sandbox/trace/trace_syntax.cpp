#include "engine/sandbox/trace/trace_syntax.h"

#include "engine/base/text.h"

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <cstring>
#include <map>

namespace grantscope {
namespace {

constexpr std::size_t nowhere = std::string_view::npos;

// The index of the first `closer` after `start` that no backslash escapes.
std::size_t findUnescaped(std::string_view text, std::size_t start, char closer) {
    for (std::size_t at = start + 1; at < text.size(); at += text[at] == '\\' ? 2 : 1)
        if (text[at] == closer)
            return at;
    return nowhere;
}

std::string unescapeTraced(std::string_view text) {
    constexpr std::string_view letters = "tnvfr";
    std::string bytes;
    for (std::size_t slash = text.find('\\'); slash != nowhere && slash + 1 < text.size();
         slash = text.find('\\')) {
        bytes += text.substr(0, slash);
        text.remove_prefix(slash + 1);
        const bool hex = text.front() == 'x';
        const std::string_view digits = hex ? text.substr(1, 2) : text.substr(0, 3);
        unsigned code = 0;
        const auto [end, error] =
            std::from_chars(digits.data(), digits.data() + digits.size(), code, hex ? 16 : 8);
        if (error == std::errc()) {
            bytes += static_cast<char>(code);
            text.remove_prefix(static_cast<std::size_t>(end - text.data()));
        } else {
            const std::size_t letter = letters.find(text.front());
            bytes += letter == nowhere ? text.front() : static_cast<char>('\t' + letter);
            text.remove_prefix(1);
        }
    }
    return bytes.append(text);
}

// 0 for a name that programs never see, such as ERESTARTSYS.
int errorNumberNamed(std::string_view name) {
    static const std::map<std::string_view, int> numbers = [] {
        std::map<std::string_view, int> all;
        for (int number = 1; number <= EHWPOISON; ++number)
            if (const char* known = ::strerrorname_np(number))
                all.emplace(known, number);
        return all;
    }();
    const auto found = numbers.find(name);
    return found == numbers.end() ? 0 : found->second;
}

void readTracedResult(std::string_view text, TracedCall& call) {
    text = trimmed(text);
    if (!text.starts_with("= "))
        return;
    text.remove_prefix(2);
    if (text.starts_with("-1 ")) {
        call.error = errorNumberNamed(text.substr(3, text.find(' ', 3) - 3));
        if (call.error != 0)
            call.result = -1;
    } else if (long value = 0;
               std::from_chars(text.data(), text.data() + text.size(), value).ec == std::errc()) {
        call.result = value;
    }
}

std::string_view textAfter(std::string_view text, std::string_view lead) {
    const std::size_t at = text.find(lead);
    return at == nowhere ? std::string_view() : text.substr(at + lead.size());
}

} // namespace

std::string_view TracedCall::argument(int index) const {
    return index >= 0 && index < std::ssize(arguments) ? arguments[static_cast<std::size_t>(index)]
                                                       : std::string_view();
}

std::optional<TracedCall> splitTracedCall(std::string_view text) {
    const std::size_t opening = text.find('(');
    if (opening == nowhere)
        return std::nullopt;
    TracedCall call{text.substr(0, opening)};
    std::size_t start = opening + 1;
    int depth = 0;
    for (std::size_t at = start; at < text.size(); ++at) {
        const char c = text[at];
        if (c == '"' || text.substr(at, 2) == "</") {
            at = findUnescaped(text, at, c == '"' ? '"' : '>');
            if (at == nowhere)
                break;
        } else if (depth == 0 && (c == ',' || c == ')')) {
            call.arguments.push_back(trimmed(text.substr(start, at - start)));
            start = at + 1;
            if (c == ')') {
                readTracedResult(text.substr(start), call);
                return call;
            }
        } else {
            depth += static_cast<int>(c == '(' || c == '[' || c == '{') -
                     static_cast<int>(c == ')' || c == ']' || c == '}');
        }
    }
    return std::nullopt;
}

std::optional<std::string> tracedString(std::string_view argument) {
    const std::size_t end = argument.starts_with('"') ? findUnescaped(argument, 0, '"') : nowhere;
    if (end == nowhere)
        return std::nullopt;
    return unescapeTraced(argument.substr(1, end - 1));
}

std::optional<std::string> tracedDescriptorPath(std::string_view argument) {
    const std::size_t start = argument.find("</");
    const std::size_t end = start == nowhere ? nowhere : findUnescaped(argument, start, '>');
    if (end == nowhere)
        return std::nullopt;
    return unescapeTraced(argument.substr(start + 1, end - start - 1));
}

std::optional<std::string> tracedNetworkAddress(std::string_view argument) {
    if (argument.starts_with("{sa_family=AF_UNIX")) {
        const std::string_view name = textAfter(argument, "sun_path=");
        const std::optional<std::string> abstract =
            name.starts_with('@') ? tracedString(name.substr(1)) : std::nullopt;
        return abstract ? std::optional('@' + *abstract) : std::nullopt;
    }
    const std::string_view rest = textAfter(argument, "_port=htons(");
    const std::string port(rest.substr(0, rest.find(')')));
    if (const std::optional<std::string> host = tracedString(textAfter(rest, "inet_addr(")))
        return *host + ':' + port;
    if (const std::optional<std::string> host = tracedString(textAfter(rest, "inet_pton(AF_INET6, ")))
        return '[' + *host + "]:" + port;
    return std::nullopt;
}

std::optional<std::string> tracedSocketPath(std::string_view argument) {
    return tracedString(textAfter(argument, "sun_path="));
}

} // namespace grantscope
