#pragma once

#include "model/session.h"

namespace grantscope {

class MessageBar;

/// Asks for a file, and saves there the report on the preset with that key or, with no key, on `sandbox`: by
/// default the one that is inspected, and with no name our own policy. `outcome` then says how it went.
void askToSaveReport(Session& session, const std::string& preset, MessageBar& outcome,
                     const std::optional<SandboxOptions>& sandbox = {});

} // namespace grantscope
