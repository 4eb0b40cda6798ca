#include "engine/secrets/redaction.h"

#include "engine/base/text.h"
#include "engine/secrets/secret_text.h"

#include <algorithm>
#include <re2/re2.h>

namespace grantscope {
namespace {

template <typename StandIn>
std::string withSpansReplaced(std::string_view text, const std::vector<TextSpan>& spans, StandIn standIn) {
    std::string result;
    std::size_t done = 0;
    for (const TextSpan& span : spans) {
        result.append(text.substr(done, span.begin - done))
            .append(standIn(text.substr(span.begin, span.end - span.begin)));
        done = span.end;
    }
    return result.append(text.substr(done));
}

// Variables such as SSH_AUTH_SOCK and XDG_SESSION_TYPE have such names, and paths or short words as values.
bool isTokenValue(std::string_view name, std::string_view value) {
    const bool plainWord =
        value.size() < 12 && std::ranges::all_of(value, [](char c) { return c >= 'a' && c <= 'z'; });
    return value.size() >= 6 && !plainWord && !value.starts_with('/') && looksLikeToken(name, value);
}

} // namespace

std::string withoutSecrets(std::string_view text) {
    return withSpansReplaced(text, secretValuesIn(text, TextKind::Shown),
                             [](std::string_view /*value*/) { return redactedMark; });
}

std::string withoutSecrets(const Machine& machine, std::string_view text) {
    std::vector<std::string_view> tokens;
    for (const auto& [name, value] : machine.environment())
        if (!value.empty() && text.find(value) != std::string_view::npos && isTokenValue(name, value))
            tokens.emplace_back(value);
    // The longest first, since one may be part of another.
    std::ranges::sort(tokens, std::greater(), [](std::string_view token) { return token.size(); });
    std::string shown(text);
    for (const std::string_view token : tokens)
        shown = replaceEvery(shown, token, redactedMark);
    return withoutSecrets(shown);
}

std::vector<std::string> withoutSecrets(const Machine& machine, std::vector<std::string> words) {
    // Searched as one line, so that each word is seen after its flag. A space in a word does not end a value.
    std::string line;
    for (std::string& word : words) {
        word = withoutSecrets(machine, word);
        line.append(" ").append(replaceEvery(word, redactedMark, std::string(redactedMark.size(), '*')));
    }
    const std::vector<TextSpan> spans = secretValuesIn(line, TextKind::Shown);
    auto span = spans.begin();
    std::size_t begin = 1;
    for (std::string& word : words) {
        const std::size_t end = begin + word.size();
        span = std::find_if(span, spans.end(), [begin](const TextSpan& each) { return each.end > begin; });
        if (span != spans.end() && span->begin < end)
            word = word.substr(0, std::max(span->begin, begin) - begin).append(redactedMark);
        begin = end + 1;
    }
    return words;
}

std::string shownValueOf(const Machine& machine, std::string_view name, std::string_view value) {
    const bool hidden = !value.empty() && !value.starts_with('/') && looksLikeToken(name, "");
    return hidden ? std::string(redactedMark) : withoutSecrets(machine, value);
}

std::optional<std::string> copyWithoutSecrets(std::string_view text) {
    // A word that needs no quotes in any format, and is valid Base64. A number stays a number.
    constexpr std::string_view word = "redacted";
    std::string copy =
        withSpansReplaced(text, secretValuesIn(text, TextKind::File), [word](std::string_view value) {
            return value.find_first_not_of("0123456789") == std::string_view::npos ? "0" : word;
        });
    const std::vector<std::string_view> lines = splitText(withoutByteOrderMark(copy), '\n');
    const auto first = std::ranges::find_if(
        lines, [](std::string_view line) { return !trimmed(line).empty() && !line.starts_with('#'); });
    if (first != lines.end() && (trimmed(*first) == word || first->starts_with("-----BEGIN ")))
        return std::nullopt;
    return copy;
}

std::string registryMappingsIn(std::string_view npmrc) {
    std::string mappings;
    for (const std::string_view line : splitText(withoutByteOrderMark(npmrc), '\n')) {
        if (line.find("registry") == std::string_view::npos)
            continue;
        static const RE2 mapping(
            R"re(\s*"?((?:@[\w.~-]+:)?registry)"?\s*=\s*["']?(https?://)(?:[^/\s]*@)?([^\s"'?#;]+).*)re",
            RE2::Latin1);
        if (std::string name, scheme, rest;
            RE2::FullMatch({line.data(), line.size()}, mapping, &name, &scheme, &rest))
            mappings.append(name).append("=").append(scheme).append(rest).append("\n");
    }
    return copyWithoutSecrets(mappings).value_or("");
}

} // namespace grantscope
