#pragma once

#include "engine/dialects/reading/reading.h"

#include <array>

namespace grantscope {

struct ShellWord {
    std::string text; ///< with quotes removed and variables expanded
    Place place;
    std::size_t offset = 0; ///< of its first byte in the file
};

/// The only logic in a script that Grantscope exports. It chooses where the command starts, and nothing else.
inline constexpr std::array<std::string_view, 3> exportedScriptLogic{
    R"([ $# -gt 0 ] || { echo "usage: $0 COMMAND [ARGUMENT...]" >&2; exit 2; })", "start=$(pwd -P)",
    R"(case $start/ in "$workspace"/*) ;; *) start=$workspace ;; esac)"};

/// The word `bwrap` and its arguments, from a text that holds one literal command. Comments, `set`,
/// assignments, quotes, `~` and variables are understood. Throws InputError at anything that would have to be
/// run to be known.
std::vector<ShellWord> readBubblewrapCommand(std::string_view text, const std::string& file,
                                             const Machine& machine, const std::string& directory);

/// The index of the first word that is neither an option nor its operand, or else the number of words.
std::size_t endOfBubblewrapOptions(const std::vector<ShellWord>& words);

} // namespace grantscope
