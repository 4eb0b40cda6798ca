#pragma once

#include <string>
#include <string_view>

namespace grantscope {

/// Stands between a confined command and libvterm, which runs unconfined in the window and trusts its input:
/// it overruns an array past 16 parameters, and can loop for ever on a repeat.
///
/// Only whole characters and whole, bounded sequences pass. Strings do not, so no command can set a title,
/// touch the clipboard or have its own text sent back to it.
class EscapeFilter {
public:
    std::string pass(std::string_view bytes);

private:
    enum class State { Ground, Character, Escape, Control, String };

    void takeInGround(unsigned char byte, std::string& out);
    void takeInCharacter(unsigned char byte, std::string& out);
    void takeInEscape(char byte, std::string& out);
    void finishControl(char command, std::string& out);

    State state_ = State::Ground;
    std::string pending_;
    std::size_t characterSize_ = 0;
    char lastLetter_ = ' ';
};

} // namespace grantscope
