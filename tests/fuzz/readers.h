#pragma once

#include <string_view>

namespace grantscope::test {

/// Gives any bytes to the reader that a folder of tests/fuzz/inputs is named after, and checks what comes
/// back. Returns whether the reader accepted them. Any exception is a finding.
bool exerciseReader(std::string_view reader, std::string_view bytes);

/// The reader `sandbox`: the text as the settings of each other sandbox.
bool exerciseSandboxSettings(std::string_view text);

/// The reader `probe`: the text as a file for `audit --measured`.
bool exerciseProbeOutput(std::string_view output);

} // namespace grantscope::test
