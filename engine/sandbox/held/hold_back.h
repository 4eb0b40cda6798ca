#pragma once

#include "engine/sandbox/held/baseline.h"
#include "engine/sandbox/protocol/held_messages.h"

namespace grantscope {

/// Once every process of a run has ended: moves its changes to files that run later into the baseline's
/// folder, and puts back what was there. Repeating it after a kill does no harm. Only the launcher can see
/// the layers, and passes `seesLayers`.
protocol::HeldBack holdBack(const Baseline& baseline, bool seesLayers);

} // namespace grantscope
