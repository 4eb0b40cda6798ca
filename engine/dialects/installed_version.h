#pragma once

#include "engine/dialects/dialect.h"

namespace grantscope {

/// A program's version, told without running it: from its npm package, the folder that it was unpacked into,
/// or Debian's record of `package`. Empty if none of those says.
std::string versionOfProgram(const std::string& program, std::string_view package);

/// The same for the dialect's program on PATH. Nothing if it is not installed.
std::optional<std::string> installedVersionOf(const Machine& machine, const Dialect& dialect);

} // namespace grantscope
