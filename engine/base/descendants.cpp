#include "engine/base/descendants.h"

#include <csignal>
#include <cstdlib>
#include <dirent.h>
#include <memory>
#include <sys/wait.h>

namespace grantscope {
namespace {

bool hasChild(idtype_t which, pid_t pid) {
    siginfo_t state{};
    return ::waitid(which, static_cast<id_t>(pid), &state, WEXITED | WNOHANG | WNOWAIT | __WALL) == 0;
}

} // namespace

std::vector<pid_t> ownChildren() {
    std::vector<pid_t> children;
    const std::unique_ptr<DIR, int (*)(DIR*)> processes(hasChild(P_ALL, 0) ? ::opendir("/proc") : nullptr,
                                                        ::closedir);
    while (const dirent* entry = processes ? ::readdir(processes.get()) : nullptr)
        if (const auto pid = static_cast<pid_t>(std::strtol(entry->d_name, nullptr, 10));
            pid > 0 && hasChild(P_PID, pid))
            children.push_back(pid);
    return children;
}

void killDescendants() {
    for (std::vector<pid_t> children; !(children = ownChildren()).empty();) {
        for (const pid_t child : children)
            ::kill(child, SIGKILL);
        // Any child, since one that is traced can be reaped only after its tracer has gone.
        ::waitpid(-1, nullptr, __WALL);
        while (::waitpid(-1, nullptr, WNOHANG | __WALL) > 0) {
        }
    }
}

} // namespace grantscope
