#pragma once

#include "engine/dialects/editing/settings_change.h"
#include "engine/dialects/foreign_policy.h"

namespace grantscope {

/// In a sentence, the change to the user's file that makes the sandbox refuse the path.
std::string closingAdvice(const ForeignPolicy& policy, const std::string& path);

/// That change, for as many of the paths as can be closed. It is judged before it is offered, here and in
/// other directories: it opens nothing, and the sandbox still starts. Its notes name what stays open, and
/// why. Throws if the file cannot be edited at all.
SettingsChange closingChange(const ForeignPolicy& policy, const std::vector<std::string>& paths);

/// For a dialect's advice: `In ~/file, WHAT.`
std::string inUserFile(const ForeignPolicy& policy, std::string_view what);

/// Whether the rule is in a project's or an administrator's file.
bool isFromAnotherFile(const ForeignPolicy& policy, const Rule& rule);

/// For a dialect's edit: whether a rule of the sandbox's names one of the real paths, or something in one.
bool namesOneOf(const ForeignPolicy& policy, const std::string& spelling,
                const std::vector<std::string>& paths);

} // namespace grantscope
