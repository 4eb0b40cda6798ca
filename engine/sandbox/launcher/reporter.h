#pragma once

#include <string>
#include <sys/types.h>
#include <unordered_map>

namespace grantscope {

/// Tells the supervisor of each attempt, with the process that made it.
class Reporter {
public:
    /// With a descriptor of -1 it reports nothing.
    explicit Reporter(int descriptor) : descriptor_(descriptor) {}

    /// Call before replying, while the caller is certain to exist. It blocks rather than lose an event.
    void report(pid_t thread, std::string_view operation, int error, std::string_view path);

private:
    pid_t processOf(pid_t thread);

    int descriptor_;
    std::unordered_map<pid_t, pid_t> processes_;
};

} // namespace grantscope
