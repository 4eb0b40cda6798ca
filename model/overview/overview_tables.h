#pragma once

#include "engine/census/last_census.h"
#include "engine/review/home_shares.h"
#include "model/policy/preset_list.h"
#include "model/review/review_tables.h"

// The small tables of the Overview page.
namespace grantscope {

/// What one preset opens by itself on this machine.
struct PresetSummary {
    ListedPreset preset;
    std::size_t paths = 0;
    std::size_t holding = 0;
    std::size_t mayHold = 0;
    bool hasGaps = false;
    std::string error; ///< why it could not be loaded
};

/// Slow.
std::vector<PresetSummary> summarizePresets(const Policy& policy, const WalkProgress& progress);

QStringList headingsFor(const PresetSummary* kind);
Cell cellFor(const Machine& machine, const PresetSummary& summary, int column);
QStringList headingsFor(const FolderShare* kind);
Cell cellFor(const Machine& machine, const FolderShare& share, int column);
QStringList headingsFor(const CensusFinding* kind);
Cell cellFor(const Machine& machine, const CensusFinding& finding, int column);

using PresetSummariesModel = PathTable<PresetSummary>;
using SharesModel = PathTable<FolderShare>;
using CensusFindingsModel = PathTable<CensusFinding>;

} // namespace grantscope
