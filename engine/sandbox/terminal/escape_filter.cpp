#include "engine/sandbox/terminal/escape_filter.h"

#include <algorithm>
#include <cstdlib>
#include <re2/re2.h>

namespace grantscope {
namespace {

constexpr char escapeByte = '\x1b';
constexpr std::string_view replacementCharacter = "\xEF\xBF\xBD";
constexpr std::size_t longestSequence = 96;

} // namespace

std::string EscapeFilter::pass(std::string_view bytes) {
    std::string out;
    out.reserve(bytes.size());
    for (const char byte : bytes) {
        const auto value = static_cast<unsigned char>(byte);
        if (state_ == State::Character) {
            takeInCharacter(value, out);
        } else if (state_ == State::Ground || byte == escapeByte) {
            takeInGround(value, out);
        } else if (byte == '\x18' || byte == '\x1a' ||
                   (state_ == State::String && (byte == '\a' || byte == '\n'))) {
            state_ = State::Ground; // a line's end too, so that binary output cannot hide all that follows
        } else if (state_ == State::String) {
            continue;
        } else if (value < ' ') {
            out += byte;
        } else if (state_ == State::Escape) {
            takeInEscape(byte, out);
        } else if (value >= '@') {
            finishControl(byte, out);
        } else if (pending_.size() <= longestSequence) {
            pending_ += byte;
        }
    }
    return out;
}

void EscapeFilter::takeInGround(unsigned char byte, std::string& out) {
    state_ = State::Ground;
    if (byte == escapeByte) {
        state_ = State::Escape;
        pending_.clear();
    } else if (byte < 0x80) {
        out += static_cast<char>(byte);
        if (byte >= ' ' && byte < 0x7F)
            lastLetter_ = static_cast<char>(byte);
    } else if (byte >= 0xC2 && byte <= 0xF4) {
        state_ = State::Character;
        pending_.assign(1, static_cast<char>(byte));
        characterSize_ = byte < 0xE0 ? 2 : byte < 0xF0 ? 3 : 4;
    } else {
        out += replacementCharacter;
    }
}

void EscapeFilter::takeInCharacter(unsigned char byte, std::string& out) {
    if ((byte & 0xC0U) != 0x80U) {
        out += replacementCharacter;
        return takeInGround(byte, out);
    }
    pending_ += static_cast<char>(byte);
    if (pending_.size() < characterSize_)
        return;
    state_ = State::Ground;
    const bool isControl = pending_.front() == '\xC2' && byte < 0xA0; // libvterm gives these a width of -1
    out += isControl ? replacementCharacter : pending_;
}

void EscapeFilter::takeInEscape(char byte, std::string& out) {
    if (byte >= ' ' && byte <= '/') {
        pending_.assign(1, byte);
    } else if (pending_.empty() && byte == '[') {
        state_ = State::Control;
    } else if (pending_.empty() && std::string_view("]PX^_").find(byte) != std::string_view::npos) {
        state_ = State::String;
    } else {
        state_ = State::Ground;
        // With `#` come lines of double width, which we do not draw, and with a space 8-bit answers.
        if (byte > '/' && byte < '\x7f' && byte != '\\' && pending_ != "#" && pending_ != " ")
            out.append(1, escapeByte).append(pending_).append(1, byte);
    }
}

void EscapeFilter::finishControl(char command, std::string& out) {
    static const RE2 bounded(R"([<=>?]?\d{0,4}(?:[;:]\d{0,4}){0,14}[ -/]?)", RE2::Latin1);
    state_ = State::Ground;
    if (command < '@' || command > '~' || !RE2::FullMatch(pending_, bounded))
        return;
    if (command == 'b')
        out.append(
            static_cast<std::size_t>(std::clamp(std::strtol(pending_.c_str(), nullptr, 10), 1L, 1000L)),
            lastLetter_);
    else
        out.append(1, escapeByte).append(1, '[').append(pending_).append(1, command);
}

} // namespace grantscope
