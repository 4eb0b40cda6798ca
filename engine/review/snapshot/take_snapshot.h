#pragma once

#include "engine/review/audit.h"
#include "engine/review/snapshot/machine_snapshot.h"

namespace grantscope {

/// A path or sentence as a snapshot has it: with `~` for home, without secrets, and as valid UTF-8 within the
/// limit, so that it reads back the same.
std::string snapshotSpelling(const Machine& machine, std::string_view text,
                             std::size_t limit = snapshotTextLimit);

/// This machine now, from the result of auditEverySandbox. It reads the last census, so it is slow. The name
/// and note of `signOff` lose any secret's value. Throws for a sign-off without a name, or one past the
/// limits.
MachineSnapshot takeMachineSnapshot(const Audit& audit, const std::optional<SignOff>& signOff = {});

} // namespace grantscope
