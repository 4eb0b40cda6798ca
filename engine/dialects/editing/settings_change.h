#pragma once

#include "engine/dialects/dialect.h"
#include "engine/policy/policy.h"

#include <functional>

namespace grantscope {

/// A new text for another sandbox's settings file, not yet saved. saveSettingsChange saves it.
struct SettingsChange {
    std::string file;
    std::optional<std::string> before; ///< nothing if the file is absent
    std::string after;
    /// Throws if a text is not in the file's format.
    std::function<void(const std::string&)> parse;
    /// Sentences to show beside it: what it leaves open and why, and what else it changes.
    std::vector<std::string> notes;
    std::vector<std::string> closed; ///< of the paths that it was to close, those that commands then lack

    bool changesNothing() const { return before == after; }
    /// The hunks of a unified diff, without the value of any secret.
    std::string preview() const;
};

/// A change that changes nothing yet. Throws if the file is there and cannot be read.
SettingsChange beginSettingsChange(const std::string& file);

/// The same for a file that must stay in the dialect's syntax.
SettingsChange beginSettingsChange(const std::string& file, const Dialect& dialect);

} // namespace grantscope
