#pragma once

#include "engine/policy/policy_view.h"

// A ruling in a few words that name its preset or rule, for a cell of a table in the window, the terminal or
// a report.
namespace grantscope {

/// A preset's name, `this project`, `all projects`, or a file with `~` for home.
std::string sourceWords(const PolicyView& policy, const std::string& source);

/// Such as `package_manager_config: pip's downloads and wheels` or `grant of ~/.config (this project)`.
std::string whyWords(const PolicyView& policy, Reason reason, const Rule* rule);

/// Whether a ruling on a write admits it only to a private layer, which leaves the host's file as it is.
bool writesToLayer(const Ruling& write);

} // namespace grantscope
