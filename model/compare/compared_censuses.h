#pragma once

#include "model/compare/compared.h"

namespace grantscope {

/// A group for each tool. Tools that one side lacks share one folded group.
Compared comparedCensuses(const Machine& machine, const CensusDiff& diff, bool withUnchanged);

Tone toneOf(CensusRisk risk);

} // namespace grantscope
