#pragma once

#include <string_view>

namespace grantscope::test {

/// Gives any bytes to the reader that a folder of tests/fuzz/inputs is named after, and checks what comes
/// back. Returns whether the reader accepted them. Any exception is a finding.
bool exerciseReader(std::string_view reader, std::string_view bytes);

} // namespace grantscope::test
