#pragma once

#include "engine/policy/policy.h"

namespace grantscope {

/// A new text for another sandbox's settings file, not yet saved.
struct SettingsChange {
    std::string file;
    std::optional<std::string> before; ///< nothing if the file is absent
    std::string after;

    bool changesNothing() const { return before == after; }
    std::string backupFile() const { return realPath(file) + ".bak"; }
    /// The lines that go and come, marked `-` and `+`, with a few around them.
    std::string preview() const;
};

/// A change that changes nothing yet. Throws if the file is there and cannot be read.
SettingsChange beginSettingsChange(const std::string& file);

/// Keeps the former text as the backup. Throws, and changes nothing, if the file is no longer as it was read.
/// `policy` says where a run could have planted a link.
void saveSettingsChange(const SettingsChange& change, const Policy& policy);

} // namespace grantscope
