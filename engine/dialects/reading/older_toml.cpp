#include "engine/dialects/reading/older_toml.h"

#include <algorithm>

namespace grantscope {
namespace {

void advanceOver(OlderToml::Position& position, std::string_view bytes) {
    for (const char byte : bytes)
        if (byte == '\n')
            position = {position.first + 1, 1};
        else if ((static_cast<unsigned char>(byte) & 0xC0U) != 0x80U)
            ++position.second;
}

} // namespace

OlderToml::OlderToml(std::string_view newer) : rest_(newer) {
    std::string brackets; // those that are open
    while (!rest_.empty()) {
        const char next = rest_.front();
        const bool inInlineTable = brackets.ends_with('{');
        if (next == '"' || next == '\'') {
            copyString();
        } else if (next == '#' || next == '\n' || next == '\r') {
            const std::size_t length = next == '#' ? rest_.find('\n') : 1;
            inInlineTable ? replace(length, " ") : copy(length);
        } else {
            if (next == '}' && inInlineTable)
                if (char& last = text_[text_.find_last_not_of(" \t")]; last == ',')
                    last = ' ';
            if (next == '{' || next == '[')
                brackets += next;
            else if ((next == '}' || next == ']') && !brackets.empty())
                brackets.pop_back();
            copy(1);
        }
    }
}

void OlderToml::copy(std::size_t bytes) {
    const std::string_view taken = rest_.substr(0, bytes);
    text_ += taken;
    advanceOver(read_, taken);
    advanceOver(written_, taken);
    rest_.remove_prefix(taken.size());
}

void OlderToml::replace(std::size_t bytes, std::string_view with) {
    const std::string_view taken = rest_.substr(0, bytes);
    text_ += with;
    advanceOver(read_, taken);
    advanceOver(written_, with);
    rest_.remove_prefix(taken.size());
    origins_[written_] = read_;
}

void OlderToml::copyString() {
    const char quote = rest_.front();
    const std::string end(rest_.starts_with(std::string(3, quote)) ? 3 : 1, quote);
    copy(end.size());
    while (!rest_.empty() && !rest_.starts_with(end)) {
        if (quote == '\'' || rest_.front() != '\\')
            copy(1);
        else if (rest_.starts_with("\\e"))
            replace(2, "\\u001b");
        else if (rest_.starts_with("\\x"))
            replace(2, "\\u00");
        else
            copy(2);
    }
    // A string of several lines may itself end in quotes.
    copy(end.size() == 1 ? 1 : std::min<std::size_t>(rest_.find_first_not_of(quote), 5));
}

OlderToml::Position OlderToml::originOf(Position position) const {
    const auto& [written, read] = *std::prev(origins_.upper_bound(position));
    return position.first == written.first
               ? Position{read.first, read.second + position.second - written.second}
               : Position{read.first + position.first - written.first, position.second};
}

} // namespace grantscope
