#pragma once

#include "engine/census/summary.h"
#include "engine/policy/words.h"

// What the census's tokens mean, for the window, the terminal and the HTML page.
namespace grantscope {

/// Such as `without settings`.
std::string_view wordsFor(CensusMode mode);

/// A sentence on how the mode is set up.
std::string_view meaningOf(CensusMode mode);

/// One text for what several modes gave, such as `found; refused without settings`. A mode with an empty text
/// is left out. The first text goes without its modes if all `modeCount` modes have one.
std::string textOverModes(const std::vector<std::pair<CensusMode, std::string>>& texts,
                          std::size_t modeCount);

/// Such as `needs its settings`.
std::string_view wordsFor(Dependence dependence);

/// Such as `2026-09-30 14:05 UTC`.
std::string censusDateText(const CensusReport& report);

/// The distribution and the kernel; empty if the report does not say.
std::string censusMachineText(const CensusReport& report);

/// Where it looked, such as `all of home`.
std::string_view censusScopeText(const CensusReport& report);

/// Such as `12 tools, 3 not installed`.
std::string censusToolsText(const CensusReport& report);

} // namespace grantscope
