#pragma once

#include "engine/base/process.h"
#include "engine/sandbox/launch_order.h"
#include "engine/sandbox/protocol.h"
#include "engine/sandbox/supervisor.h"

// What the supervisor hands to the launcher.
namespace grantscope {

LaunchOrder launchOrderFor(const Attempt& attempt);

protocol::Command commandFor(const Attempt& attempt);

/// A sealed copy, so that the run cannot reach the installed file through /proc.
Descriptor sealedInitProgram();

/// A pseudo-terminal: the command gets the writer.
Pipe makeTerminal();

/// `stream`, or -1 if it is closed. Throws for a directory, through which the run could reach the host's
/// files.
int inheritableStream(int stream);

std::string describeExecFailure(const Attempt& attempt, int error);

} // namespace grantscope
