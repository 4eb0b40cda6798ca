#pragma once

#include "engine/base/host.h"
#include "engine/census/report.h"

#include <chrono>

// The reports that Grantscope keeps in its cache home, and the one that it ships.
namespace grantscope {

enum class StoredCensus { Latest, Previous, Unfinished };

std::string storedCensusFile(const Host& host, StoredCensus which);

/// The one that was the latest becomes the previous.
void keepAsLatestCensus(const Host& host, const CensusReport& report);

/// Nothing for a text that is no date with a time.
std::optional<std::chrono::seconds>
ageOfCensusDate(const std::string& date,
                std::chrono::system_clock::time_point now = std::chrono::system_clock::now());

/// Says so if the report is more than 7 days old.
std::optional<std::string>
stalenessWarning(const CensusReport& report,
                 std::chrono::system_clock::time_point now = std::chrono::system_clock::now());

/// A census of a Debian 12 machine.
CensusReport exampleCensus();

} // namespace grantscope
