#include "engine/sandbox/terminal/escape_filter.h"

#include "engine/base/text.h"

#include <algorithm>
#include <cstdlib>
#include <re2/re2.h>

namespace grantscope {
namespace {

constexpr char escapeByte = '\x1b';
constexpr char enquiryByte = '\x05'; // has a terminal type its answerback message
constexpr char cancelByte = '\x18';  // begins a ZMODEM transfer in some terminals
constexpr std::string_view replacementCharacter = "\xEF\xBF\xBD";
constexpr std::size_t longestSequence = 96;
constexpr std::size_t longestCommand = 4096;

// Left out are those that print (i), set up the Linux console ([ and ]), move the window or report its title
// (most of t), and the rectangle operations, one of which reads the screen back.
bool isHarmlessControl(const std::string& sequence) {
    static const RE2 harmless(R"([<=>?]?[\d;:]*(?:[@-Z`a-hj-su]| q|[$!]p)|(?:14|16|18|22|23)(?:;\d)*t)",
                              RE2::Latin1);
    return RE2::FullMatch(sequence, harmless);
}

} // namespace

std::string EscapeFilter::pass(std::string_view bytes) {
    std::string out;
    out.reserve(bytes.size());
    for (const char byte : bytes) {
        const auto value = static_cast<unsigned char>(byte);
        if (state_ == State::Command && (byte == '\a' || byte == escapeByte))
            finishCommand(byte == '\a' ? "\a" : "\x1b\\", out);
        const bool inString = state_ == State::Command || state_ == State::String;
        if (state_ == State::Character) {
            takeInCharacter(value, out);
        } else if (state_ == State::Ground || byte == escapeByte) {
            takeInGround(value, out);
        } else if (byte == cancelByte || byte == '\x1a' || (inString && (byte == '\a' || byte == '\n'))) {
            state_ = State::Ground; // a line's end too, so that binary output cannot hide all that follows
        } else if (inString) {
            if (pending_.size() <= longestCommand)
                pending_ += byte;
        } else if (value < ' ') {
            out.append(byte == enquiryByte ? 0 : 1, byte);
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
    } else if (byte == enquiryByte || byte == cancelByte) {
        return;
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
    // Such a control can begin a sequence as ESC does, and libvterm gives it a width of -1. An overlong form
    // may hide one.
    const auto second = static_cast<unsigned char>(pending_[1]);
    const bool isControl = ((pending_.front() == '\xC2' || pending_.front() == '\xE0') && second < 0xA0) ||
                           (pending_.front() == '\xF0' && second < 0x90);
    out += isControl ? replacementCharacter : pending_;
}

void EscapeFilter::takeInEscape(char byte, std::string& out) {
    if (byte >= ' ' && byte <= '/') {
        pending_.assign(1, byte);
    } else if (pending_.empty() && byte == '[') {
        state_ = State::Control;
    } else if (pending_.empty() && std::string_view("]PX^_k").find(byte) != std::string_view::npos) {
        state_ = byte == ']' && screen_ == Screen::Operator ? State::Command : State::String;
    } else {
        state_ = State::Ground;
        // With `#` come lines of double width, which we do not draw, with a space 8-bit answers, and with `%`
        // another encoding.
        if (byte > '/' && byte < '\x7f' && byte != '\\' && pending_ != "#" && pending_ != " " &&
            pending_ != "%")
            out.append(1, escapeByte).append(pending_).append(1, byte);
    }
}

void EscapeFilter::finishControl(char command, std::string& out) {
    static const RE2 bounded(R"([<=>?]?\d{0,4}(?:[;:]\d{0,4}){0,14}[ -/]?)", RE2::Latin1);
    state_ = State::Ground;
    if (screen_ == Screen::Operator
            ? pending_.size() > longestSequence || !isHarmlessControl(pending_ + command)
            : command < '@' || command > '~' || !RE2::FullMatch(pending_, bounded))
        return;
    if (command == 'b' && screen_ == Screen::Window)
        out.append(
            static_cast<std::size_t>(std::clamp(std::strtol(pending_.c_str(), nullptr, 10), 1L, 1000L)),
            lastLetter_);
    else
        out.append(1, escapeByte).append(1, '[').append(pending_).append(1, command);
}

void EscapeFilter::finishCommand(std::string_view terminator, std::string& out) const {
    static const RE2 harmless(R"([012];.*|8;[^;]*;(?:https?://.*)?|9;(?:4;[\d;]*|\D.*)|(?:4;\d+|1[012]);\?)");
    if (pending_.size() <= longestCommand && printable(pending_) == pending_ &&
        RE2::FullMatch(pending_, harmless))
        out.append("\x1b]").append(pending_).append(terminator);
}

} // namespace grantscope
