#pragma once

#include "engine/dialects/foreign_policy.h"

namespace grantscope {

/// How a program runs one command under its settings, with no account and no network.
struct OfflineCommand {
    std::vector<std::string> arguments;        ///< between the program and the command
    Environment variables;                     ///< besides the operator's
    std::unique_ptr<ScratchDirectory> scratch; ///< for the files that the program needs while it runs
};

OfflineCommand runtimeOfflineCommand(const ForeignPolicy& policy);
OfflineCommand codexOfflineCommand(const ForeignPolicy& policy);

} // namespace grantscope
