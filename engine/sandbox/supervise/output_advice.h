#pragma once

#include "engine/sandbox/supervise/run.h"

namespace grantscope {

/// What the end of a command's output shows about the sandbox and no refusal does: a withheld variable that a
/// failed command mentions, or Git's failure to write its protected configuration, after which Git may still
/// exit with 0.
std::vector<std::string> adviceFromOutput(const PreparedRun& run, const RunResult& result,
                                          std::string_view output);

} // namespace grantscope
