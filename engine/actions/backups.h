#pragma once

#include "engine/base/machine.h"

#include <vector>

// The former texts of edited files. They may hold secrets, so they lie in the state home, which no run can
// read and no repository holds.
namespace grantscope {

constexpr std::size_t backupsKeptPerFile = 20;
constexpr std::size_t backupsKeptInAll = 500;

std::string backupDirectory(const Machine& machine);

/// Saves the text under a dated name, with mode 0600, and removes the oldest backups past the two limits.
/// Gives its path.
std::string saveBackup(const Machine& machine, const std::string& file, std::string_view text);

/// Oldest first.
std::vector<std::string> backupsOf(const Machine& machine, const std::string& file);

} // namespace grantscope
