#pragma once

#include "engine/sandbox/events/access_tally.h"

// A run's rows as files for other programs.
namespace grantscope {

/// As one of the `refusals` of `run --json`.
Json rowToJson(const TallyRow& row, const std::string& advice);

/// JSON if the file's name ends in `.json`, and else CSV with the same keys.
std::string rowsAsFile(const Policy& policy, const std::vector<const TallyRow*>& rows,
                       std::string_view fileName);

} // namespace grantscope
