#pragma once

#include "engine/dialects/foreign_policy.h"

namespace grantscope {

/// How a program runs one command under its settings, with no account and no network.
struct OfflineCommand {
    std::vector<std::string> arguments; ///< between the program and the command
    Environment variables;              ///< besides the operator's
};

/// `scratch` takes the files that the program needs, and must outlive the command.
OfflineCommand runtimeOfflineCommand(const ForeignPolicy& policy, const ScratchDirectory& scratch);
OfflineCommand codexOfflineCommand(const ForeignPolicy& policy, const ScratchDirectory& scratch);

} // namespace grantscope
