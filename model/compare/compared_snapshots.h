#pragma once

#include "engine/review/snapshot/snapshot_diff.h"
#include "model/compare/compared.h"

namespace grantscope {

Tone toneOf(TextStyle style);
Tone toneOf(const SnapshotChange& change);

/// A group for each sandbox. No row has a path to explain, since it may be another machine's.
Compared comparedSnapshots(const SnapshotDiff& diff);

} // namespace grantscope
