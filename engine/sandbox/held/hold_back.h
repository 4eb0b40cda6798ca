#pragma once

#include "engine/sandbox/held/baseline.h"
#include "engine/sandbox/held/held_store.h"
#include "engine/sandbox/protocol/held_messages.h"

#include <map>

namespace grantscope {

/// What the gate has taken from a run in place of a change to the real file, by path.
using DivertedChanges = std::map<std::string, HeldChange>;

/// Once every process of a run has ended: moves its changes to files that run later into the baseline's
/// folder, and puts back what was there. Repeating it after a kill does no harm. Only the launcher can see
/// the layers and the gate, and gives `diverted`.
protocol::HeldBack holdBack(const Baseline& baseline, const DivertedChanges* diverted = nullptr);

} // namespace grantscope
