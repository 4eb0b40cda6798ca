#pragma once

#include "engine/base/json.h"
#include "engine/dialects/editing/settings_change.h"
#include "engine/review/inspected.h"

namespace grantscope::cli {

/// For `policy show`.
Json sandboxToJson(const Inspected& subject);
void printSandbox(const Inspected& subject);

/// The keys that `explain` adds for another sandbox.
Json sandboxKeysOf(const ForeignPolicy& policy, const Decision& decision);
void printSandboxDecision(const ForeignPolicy& policy, const Decision& decision);

/// Prints the preview, saves unless it is a dry run, and says what it did. With `json` it only saves.
/// Gives what it did, for --json.
Json offerChange(const SettingsChange& change, const Policy& own, bool dryRun, bool json);

} // namespace grantscope::cli
