#pragma once

#include "engine/base/machine.h"
#include "engine/census/report.h"

#include <chrono>

// The reports that Grantscope keeps in its cache home, and the one that it ships.
namespace grantscope {

enum class StoredCensus { Latest, Previous, Unfinished };

std::string storedCensusFile(const Machine& machine, StoredCensus which);

/// Nothing if it is absent or damaged.
std::optional<CensusReport> soundStoredCensus(const Machine& machine, StoredCensus which);

/// Adds the report to the history. If it measures all that the latest did, it takes that one's place, and
/// that one becomes the previous. Otherwise it only updates its own tools in the latest. A specification's
/// tool stays there while its file exists, since it may belong to another project. Gives the new latest.
CensusReport keepAsLatestCensus(const Machine& machine, const CensusReport& report);

/// Nothing for a text that is no date with a time.
std::optional<std::chrono::seconds>
ageOfCensusDate(const std::string& date,
                std::chrono::system_clock::time_point now = std::chrono::system_clock::now());

/// Says so if any of the report is more than 7 days old.
std::optional<std::string>
stalenessWarning(const CensusReport& report,
                 std::chrono::system_clock::time_point now = std::chrono::system_clock::now());

/// A census of a Debian 12 machine.
CensusReport exampleCensus();

/// The names of two censuses of one machine, before and after a package gained a harmful install script.
constexpr std::array<std::string_view, 2> upgradeExampleNames{"example-before", "example-after"};

/// The name must be one of those two.
CensusReport upgradeExample(std::string_view name);

struct CensusInUse {
    CensusReport report;
    std::string file; ///< empty for the example
};

/// This machine's latest census, or else the example. Throws if the latest is damaged.
CensusInUse censusInUse(const Machine& machine);

} // namespace grantscope
