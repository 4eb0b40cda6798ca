#pragma once

#include "engine/base/error.h"

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace grantscope {

/// One line of valid UTF-8: control characters, direction overrides and stray bytes become `\n` or `\xNN`.
std::string printable(std::string_view bytes);

/// As printable, but line breaks stay.
std::string printableLines(std::string_view bytes);

/// One word for a POSIX shell, quoted only if it must be. It is printable, but for line breaks at its end.
std::string shellQuote(std::string_view word);

std::string shellJoin(const std::vector<std::string>& words);

/// One CSV field that a spreadsheet takes as text, never as a formula.
std::string csvField(std::string_view text);

std::vector<std::string_view> splitText(std::string_view text, char separator);

std::string joinText(const std::vector<std::string>& parts, std::string_view separator);

std::string_view trimmed(std::string_view text);

std::string_view withoutByteOrderMark(std::string_view text);

/// `1 path`, `2 paths`
std::string counted(std::size_t count, std::string_view noun);

/// `; did you mean "x"?` for the nearest candidate, or nothing if none is near.
std::string didYouMean(std::string_view word, const std::vector<std::string>& candidates);

/// A problem at a byte offset. Its column counts characters.
Problem problemAt(std::string_view text, std::size_t offset, std::string message);

std::string replaceEvery(std::string_view text, std::string_view from, std::string_view to);

} // namespace grantscope
