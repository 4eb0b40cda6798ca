#pragma once

#include "engine/base/machine.h"
#include "model/open_report.h"

#include <QStringList>

// A source is what OpenReport::file gives: a file, an example, or nothing for the published report.
namespace grantscope {

constexpr const char* exampleCensusSource = "the example census";

constexpr std::array<const char*, 2> upgradeExampleSources{"the example before an upgrade",
                                                           "the example after an upgrade"};

/// The two to compare when nothing else was asked for: this machine's last two, if it has them.
std::optional<std::pair<std::string, std::string>> lastTwoCensusSources(const Machine& machine);

/// The published report, the examples, this machine's newest, and its baselines.
std::vector<std::string> knownCensusSources(const Machine& machine);

/// This machine's latest census, or else the example.
std::string defaultCensusSource(const Machine& machine);

/// Such as `Published`, `This machine, latest` or `new.json`.
QString censusSourceName(const Machine& machine, const std::string& source);

/// When and where it was measured, and what it covers.
QStringList censusOrigin(const CensusReport& report);

/// Slow. Throws for a bad file.
ReportPtr loadCensusSource(const std::string& source);

} // namespace grantscope
