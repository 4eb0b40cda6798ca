#pragma once

#include "engine/census/last_census.h"
#include "engine/review/home_shares.h"
#include "model/review/review_tables.h"

// The small tables of the Overview page.
namespace grantscope {

QStringList headingsFor(const FolderShare* kind);
Cell cellFor(const Machine& machine, const FolderShare& share, int column);
QStringList headingsFor(const CensusFinding* kind);
Cell cellFor(const Machine& machine, const CensusFinding& finding, int column);

using SharesModel = PathTable<FolderShare>;
using CensusFindingsModel = PathTable<CensusFinding>;

} // namespace grantscope
