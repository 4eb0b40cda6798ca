#pragma once

#include "engine/base/files.h"
#include "engine/base/machine.h"

namespace grantscope {

/// A permission rule of Claude Code's for a path or a pattern: `Read(~/.ssh/**)`, `Edit(//srv/x)`.
inline std::string claudeRuleFor(std::string_view tool, const Machine& machine, const std::string& path) {
    const std::string shown = machine.abbreviate(path);
    return std::string(tool) + (shown.starts_with('/') ? "(/" : "(") + shown +
           (fileKind(path) == FileKind::Directory ? "/**)" : ")");
}

} // namespace grantscope
