#pragma once

#include "engine/sandbox/protocol/launcher_messages.h"

#include <string>
#include <sys/types.h>
#include <unordered_map>

namespace grantscope {

using LauncherChannel = protocol::Channel<protocol::FromLauncher, protocol::ToLauncher>;

/// Tells the supervisor of each attempt, with the process that made it.
class Reporter {
public:
    /// Without a channel it reports nothing.
    explicit Reporter(const LauncherChannel* supervisor) : supervisor_(supervisor) {}

    protocol::Attempted describe(pid_t thread, Operation operation, int error, const std::string& path);

    /// Call before replying, while the caller is certain to exist. It blocks rather than lose an event.
    void report(pid_t thread, Operation operation, int error, const std::string& path,
                bool makesFile = false);

private:
    struct Caller {
        pid_t process = 0;
        std::optional<std::vector<std::string>> startedBy;
    };

    Caller& callerOf(pid_t thread);

    const LauncherChannel* supervisor_;
    std::unordered_map<pid_t, Caller> callers_;
};

} // namespace grantscope
