#pragma once

#include "engine/review/audit.h"

#include <chrono>

// The one door for measuring another sandbox: it runs the probe, checks its control, and keeps the result in
// the state home, where every review finds it. A function that measures then brings the audit up to date. One
// that throws has kept nothing.
namespace grantscope {

struct ProbeLimits {
    /// By default 30 seconds, and a little more for each file.
    std::optional<std::chrono::milliseconds> time;
    std::function<bool()> stop;
};

/// Whether its program has an offline command and is installed.
bool canBeConfirmed(const AuditedSandbox& sandbox);

/// Measures each of the audit's sandboxes that can be confirmed, and throws if none can. One that fails gets
/// its `measuringError`. `own` says which programs a run could have changed, and those are never started.
void confirmSandboxes(const Policy& own, Audit& audit, const ProbeLimits& limits = {});

/// `command` is a shell's command line that runs the words put after it. Gives the name of its column, which
/// replaces any earlier one of the same program.
std::string measureThrough(const Machine& machine, Audit& audit, const std::string& command,
                           const ProbeLimits& limits = {});

/// For an agent to run inside its own sandbox.
std::string probeScriptFor(const Machine& machine, const Audit& audit);

/// Keeps what that script printed, as the measurement of the audit's sandbox of that name or, without one, as
/// a column named after `source`. Gives the column's name.
std::string keepProbeOutput(const Machine& machine, Audit& audit, std::string_view output,
                            const std::string& source, const std::string& sandboxName = {});

/// Removes the measurement that is kept under that name for a workspace.
void forgetMeasurement(const Machine& machine, const std::string& directory, const std::string& name);

} // namespace grantscope
