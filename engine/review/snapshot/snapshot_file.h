#pragma once

#include "engine/review/snapshot/machine_snapshot.h"

namespace grantscope {

constexpr std::string_view snapshotFormat = "grantscope.snapshot";
constexpr int snapshotVersion = 1;

Json toJson(const SnapshotFinding& finding);
Json toJson(const MachineSnapshot& snapshot);

/// The file's text. Throws if it would be too large to read again.
std::string formatMachineSnapshot(const MachineSnapshot& snapshot);

/// Throws InputError, which names `file` and the place. Unknown keys are ignored, so that a later release can
/// add some without a new version.
MachineSnapshot parseMachineSnapshot(std::string_view text, const std::string& file);

MachineSnapshot readMachineSnapshot(const std::string& file);

/// Whether a JSON text is meant as a snapshot, sound or not, rather than as a policy or a census.
bool looksLikeMachineSnapshot(std::string_view text);

} // namespace grantscope
