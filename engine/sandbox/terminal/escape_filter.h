#pragma once

#include <string>
#include <string_view>

namespace grantscope {

/// Stands between a confined command and the terminal that shows it, which runs unconfined and trusts its
/// input. Only whole characters and whole, bounded sequences pass, so the terminal cannot read them in
/// another way than we do. No command can touch the clipboard, a file or a printer, redefine a key, or have
/// text sent back to it.
class EscapeFilter {
public:
    enum class Screen {
        Window,   ///< libvterm, which overruns an array past 16 parameters and can loop for ever on a repeat
        Operator, ///< any terminal; titles, web links, notifications and questions about colours pass too
    };

    explicit EscapeFilter(Screen screen = Screen::Window) : screen_(screen) {}

    std::string pass(std::string_view bytes);

private:
    enum class State { Ground, Character, Escape, Control, Command, String };

    void takeInGround(unsigned char byte, std::string& out);
    void takeInCharacter(unsigned char byte, std::string& out);
    void takeInEscape(char byte, std::string& out);
    void finishControl(char command, std::string& out);
    void finishCommand(std::string_view terminator, std::string& out) const;

    Screen screen_;
    State state_ = State::Ground;
    std::string pending_;
    std::size_t characterSize_ = 0;
    char lastLetter_ = ' ';
};

} // namespace grantscope
