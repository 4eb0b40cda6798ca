#pragma once

#include "engine/base/machine.h"
#include "engine/review/snapshot/machine_snapshot.h"

// This machine's own snapshots. They lie in the state home, where no run can write, and nothing removes one.
namespace grantscope {

std::string keptSnapshotsDirectory(const Machine& machine);

/// Such as `2026-12-31T140500Z-ada@laptop.json`.
std::string snapshotFileName(const MachineSnapshot& snapshot);

/// Gives the file. It replaces none: while one of the same second is kept, the snapshot's time moves on.
std::string keepMachineSnapshot(const Machine& machine, MachineSnapshot& snapshot);

enum class KeptSnapshots { Any, SignedOff };

/// The newest that was taken in this workspace, a real path. Throws if one that may be newer cannot be read.
std::optional<MachineSnapshot> latestKeptSnapshot(const Machine& machine, const std::string& workspace,
                                                  KeptSnapshots which);

} // namespace grantscope
