#pragma once

#include "engine/review/advice/shell_places.h"
#include "engine/sandbox/events/access_tally.h"

namespace grantscope {

/// For each row, in a few words: the narrowest flag that admits it, or why none does. Empty for a row that
/// is no refusal.
std::vector<std::string> adviceForRows(const Policy& policy, const std::vector<const TallyRow*>& rows);

/// Why no flag is offered for a refusal, and what to do instead.
struct DeadEnd {
    std::string why;
    std::string instead;
};

DeadEnd deadEndOf(const Policy& policy, const TallyRow& row, ShellPlaces& shell);

/// The top of the project around the workspace, if the attempt shows that the command works from there, and
/// making it the workspace would admit the attempt.
std::optional<std::string> widerWorkspaceFor(const Policy& policy, const std::string& path, Access access,
                                             ShellPlaces& shell);

/// The nearest directory above the workspace that is the top of a project of several packages.
std::optional<std::string> projectTopAbove(const Policy& policy);

/// Whether the real path is ~/.config or another home of every tool's files, or lies above one.
bool holdsAnXdgHome(const Machine& machine, const std::string& path);

/// `~/x`, quoted for a shell.
std::string pathAsArgument(const Machine& machine, std::string_view path);

} // namespace grantscope
