#pragma once

#include "engine/base/error.h"
#include "engine/dialects/dialect.h"

// Another sandbox's settings file, when the operator names the file and not the sandbox.
namespace grantscope {

/// A project's file is read along with the user's, as its program would; any other stands in for the user's.
SandboxOptions optionsForSettingsFile(const Machine& machine, const Dialect& dialect,
                                      const std::string& file);

/// The problems that the file would have with this text. Slow.
std::vector<Problem> problemsOfSettings(const Machine& machine, const std::string& workspace,
                                        const Dialect& dialect, const std::string& file,
                                        const std::string& text);

} // namespace grantscope
