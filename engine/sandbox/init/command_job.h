#pragma once

#include "engine/policy/vocabulary.h"
#include "engine/sandbox/protocol/init_messages.h"

#include <sys/types.h>

namespace grantscope {

using SupervisorChannel = protocol::Channel<protocol::FromInit, protocol::ToInit>;

/// The command as a shell would hold it: a process group, in the foreground or background of a terminal.
class CommandJob {
public:
    /// Makes a terminal the controlling one of our session, and gives its master.
    Descriptor openTerminal();

    /// Under the Landlock wall, the command is confined as it starts. Otherwise it is already, as we are.
    void start(protocol::Begin order, WallChoice wall, const SupervisorChannel& supervisor);
    pid_t pid() const { return pid_; }

    void signal(int number) const;
    void resume(bool foreground);

private:
    [[noreturn]] void become(protocol::Begin& order, const SupervisorChannel& supervisor) const;

    Descriptor terminal_;
    pid_t pid_ = -1;
    pid_t lastInForeground_ = -1; ///< the command's group, or one that it has made
};

} // namespace grantscope
