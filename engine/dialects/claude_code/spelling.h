#pragma once

#include "engine/base/files.h"
#include "engine/dialects/reading/glob.h"
#include "engine/dialects/srt/shared_settings.h"

namespace grantscope {

/// A permission rule of Claude Code's for a path or a pattern: `Read(~/.ssh/**)`, `Edit(//srv/x)`.
inline std::string claudeRuleFor(std::string_view tool, const Machine& machine, const std::string& path) {
    const bool isPattern = hasGlobCharacter(path) && fileKind(path) == FileKind::Absent;
    const std::string shown = isPattern ? machine.abbreviate(path) : runtimeSpellingOf(machine, path);
    return std::string(tool) + (shown.starts_with('/') ? "(/" : "(") + shown +
           (fileKind(path) == FileKind::Directory ? "/**)" : ")");
}

} // namespace grantscope
