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

/// The reader `secrets`: the text as a file that is searched for secrets, and copied without them.
bool exerciseSecretText(std::string_view text);

/// The reader `run`: the bytes as a run's output, its name query, the Git index that it leaves, and its
/// record.
bool exerciseRunData(std::string_view bytes);

/// The reader `snapshot`: the text as another machine's snapshot, which is then compared and summarised.
bool exerciseSnapshot(std::string_view text);

/// Throws std::logic_error, which is a finding, unless the promise was kept.
void promise(bool kept, const char* what);

} // namespace grantscope::test
