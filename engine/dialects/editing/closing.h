#pragma once

#include "engine/dialects/editing/settings_change.h"
#include "engine/dialects/foreign_policy.h"

namespace grantscope {

/// In a sentence, the change to the user's file that makes the sandbox refuse the path.
std::string closingAdvice(const ForeignPolicy& policy, const std::string& path);

/// That change, for all of the paths. It is judged before it is offered: this throws, saying why, if a path
/// would stay open or the sandbox would no longer start.
SettingsChange closingChange(const ForeignPolicy& policy, const std::vector<std::string>& paths);

/// For a dialect's edit: whether a rule of the sandbox's names one of the real paths, or something in one.
bool namesOneOf(const ForeignPolicy& policy, const std::string& spelling,
                const std::vector<std::string>& paths);

} // namespace grantscope
