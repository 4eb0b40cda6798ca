#pragma once

#include "engine/sandbox/supervise/run.h"

#include <QString>

namespace grantscope {

/// Something to run under the session's policy: a command line, or a tool with its arguments.
struct RunOrder {
    QString title;

    /// Fills in the commands, and anything else that the run needs. It is called off the window's thread,
    /// anew for each run, and may throw Error.
    std::function<void(const PolicyInputs&, RunRequest&)> prepare;
};

/// A line for /bin/sh.
RunOrder shellOrder(const QString& commandLine);

/// The operator's own shell, interactive.
RunOrder interactiveShellOrder();

} // namespace grantscope
