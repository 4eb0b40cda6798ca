#pragma once

#include "engine/dialects/foreign_policy.h"

namespace grantscope {

/// Finds and merges the program's files as it would. Throws, with the place, for a file that cannot be
/// parsed; what merely keeps the program from starting is among the flaws.
ForeignPolicyPtr loadSandbox(const Machine& machine, const SandboxOptions& options);

/// The paths of the program's settings files that exist here. It reads none of them.
std::vector<std::string> settingsFilesOf(const Machine& machine, const SandboxOptions& options);

/// The sandboxes that have a settings file here, or whose program is on PATH. Bubblewrap has no file of its
/// own, and so is never among them.
std::vector<const Dialect*> sandboxesSetUp(const Machine& machine, const SandboxOptions& options);

/// Whose settings a file seems to hold; null for Grantscope's own and for any other.
const Dialect* dialectOfFile(std::string_view path, std::string_view text);

} // namespace grantscope
