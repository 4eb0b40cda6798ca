#include "engine/base/text.h"

#include <algorithm>
#include <fmt/format.h>
#include <numeric>
#include <utf8proc.h>

namespace grantscope {
namespace {

bool isContinuationByte(char byte) {
    return (static_cast<unsigned char>(byte) & 0xC0U) == 0x80U;
}

// The length of the harmless character that begins `text`, or 0.
std::size_t printableLength(std::string_view text) {
    utf8proc_int32_t code = 0;
    const utf8proc_ssize_t length =
        utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text), &code);
    const bool isControl = code < 0x20 || (code >= 0x7F && code < 0xA0);
    const bool movesText = (code >= 0x2028 && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
    return length < 0 || isControl || movesText ? 0 : static_cast<std::size_t>(length);
}

std::string escapeUnprintable(std::string_view bytes, std::string_view lineBreak) {
    std::string text;
    text.reserve(bytes.size());
    while (!bytes.empty()) {
        const std::size_t length = printableLength(bytes);
        if (length > 0)
            text += bytes.substr(0, length);
        else if (bytes.front() == '\n')
            text += lineBreak;
        else
            text += fmt::format("\\x{:02x}", static_cast<unsigned char>(bytes.front()));
        bytes.remove_prefix(std::max<std::size_t>(length, 1));
    }
    return text;
}

std::string quoteWith(char quote, std::string_view escapedQuote, std::string_view text) {
    std::string quoted(1, quote);
    for (const char c : text)
        c == quote ? quoted.append(escapedQuote) : quoted.append(1, c);
    return quoted + quote;
}

// Every POSIX shell has printf, which is not true of $'…'.
std::string asPrintfCall(std::string_view word) {
    std::string format;
    while (!word.empty()) {
        const std::size_t length = printableLength(word);
        const char c = word.front();
        if (length == 0 || c == '\'' || c == '\\' || c == '%' || c == '!' || (c == '-' && format.empty()))
            format += fmt::format("\\{:03o}", static_cast<unsigned char>(c));
        else
            format += word.substr(0, length);
        word.remove_prefix(std::max<std::size_t>(length, 1));
    }
    return "\"$(printf '" + format + "')\"";
}

std::size_t editDistance(std::string_view from, std::string_view to) {
    std::vector<std::size_t> row(to.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (const char c : from) {
        std::size_t diagonal = row[0]++;
        for (std::size_t i = 1; i < row.size(); ++i) {
            const std::size_t replaced = diagonal + (c == to[i - 1] ? 0 : 1);
            diagonal = row[i];
            row[i] = std::min({replaced, row[i] + 1, row[i - 1] + 1});
        }
    }
    return row.back();
}

} // namespace

std::string printable(std::string_view bytes) {
    return escapeUnprintable(bytes, "\\n");
}

std::string printableLines(std::string_view bytes) {
    return escapeUnprintable(bytes, "\n");
}

std::string shellQuote(std::string_view word) {
    constexpr std::string_view plain =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,:/@%";
    if (!word.empty() && word.find_first_not_of(plain) == std::string_view::npos)
        return std::string(word);
    // A shell drops the line breaks at the end of what a command prints, so those stay as they are.
    const std::string_view body = word.substr(0, word.find_last_not_of('\n') + 1);
    if (printable(body) == body)
        return quoteWith('\'', "'\\''", word);
    return asPrintfCall(body) + (body == word ? "" : quoteWith('\'', "", word.substr(body.size())));
}

std::string shellJoin(const std::vector<std::string>& words) {
    std::vector<std::string> quoted(words.size());
    std::ranges::transform(words, quoted.begin(), shellQuote);
    return joinText(quoted, " ");
}

std::string csvField(std::string_view text) {
    std::string field = printable(text);
    if (field.find_first_of("=+-@") == 0)
        field.insert(0, "'");
    return field.find_first_of(",;\"") == std::string::npos ? field : quoteWith('"', "\"\"", field);
}

std::vector<std::string_view> splitText(std::string_view text, char separator) {
    std::vector<std::string_view> parts;
    for (std::size_t start = 0; start <= text.size();) {
        const std::size_t end = std::min(text.find(separator, start), text.size());
        parts.push_back(text.substr(start, end - start));
        start = end + 1;
    }
    return parts;
}

std::string joinText(const std::vector<std::string>& parts, std::string_view separator) {
    std::string text;
    for (const std::string& part : parts)
        text.append(&part == parts.data() ? "" : separator).append(part);
    return text;
}

std::string_view trimmed(std::string_view text) {
    constexpr std::string_view space = " \t\r\n";
    text.remove_prefix(std::min(text.find_first_not_of(space), text.size()));
    return text.substr(0, text.find_last_not_of(space) + 1);
}

std::string_view withoutByteOrderMark(std::string_view text) {
    return text.starts_with("\xEF\xBB\xBF") ? text.substr(3) : text;
}

std::string counted(std::size_t count, std::string_view noun) {
    return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string didYouMean(std::string_view word, const std::vector<std::string>& candidates) {
    constexpr std::size_t longestWord = 256;
    if (word.size() > longestWord)
        return {};
    const std::string* nearest = nullptr;
    std::size_t best = std::max<std::size_t>(2, word.size() / 2) + 1;
    for (const std::string& candidate : candidates) {
        if (const std::size_t distance = editDistance(word, candidate); distance < best) {
            best = distance;
            nearest = &candidate;
        }
    }
    return nearest != nullptr ? fmt::format("; did you mean \"{}\"?", *nearest) : std::string();
}

Problem problemAt(std::string_view text, std::size_t offset, std::string message) {
    const std::string_view before = withoutByteOrderMark(text.substr(0, offset));
    const std::string_view line = before.substr(before.rfind('\n') + 1);
    const auto characters = std::ssize(line) - std::ranges::count_if(line, isContinuationByte);
    return {static_cast<int>(std::ranges::count(before, '\n')) + 1, static_cast<int>(characters) + 1,
            std::move(message)};
}

std::string replaceEvery(std::string_view text, std::string_view from, std::string_view to) {
    std::string result;
    for (std::size_t at = text.find(from); at != std::string_view::npos; at = text.find(from)) {
        result.append(text.substr(0, at)).append(to);
        text.remove_prefix(at + from.size());
    }
    return result.append(text);
}

} // namespace grantscope
