#include "engine/sandbox/protocol/failure.h"

#include "engine/sandbox/protocol/landlock.h"

namespace grantscope {

std::string_view remedyFor(Failure failure) {
    switch (failure) {
    case Failure::NoBubblewrap:
        return "install Bubblewrap 0.8 or later (Debian: apt install bubblewrap)";
    case Failure::BubblewrapFailed:
    case Failure::NoUserNamespaces:
        return "allow unprivileged user namespaces: on Ubuntu 24.04 load Grantscope's AppArmor profile, in "
               "Docker pass --security-opt seccomp=unconfined --security-opt systempaths=unconfined, and "
               "elsewhere check the sysctls user.max_user_namespaces and kernel.unprivileged_userns_clone";
    case Failure::NoFuse:
        return "load the fuse module and give /dev/fuse mode 0666; in a container, pass --device /dev/fuse";
    case Failure::NoStrace:
        return "install strace (Debian: apt install strace) where the policy admits it";
    case Failure::StraceFailed:
        return "allow a process to trace its children (the sysctl kernel.yama.ptrace_scope at 0 or 1)";
    case Failure::TooFewDescriptors:
        return "raise the limit on open files (ulimit -n) to 64 or more";
    case Failure::TooFewProcesses:
        return "raise the limit on processes (ulimit -u, or the cgroup's pids.max), or end some";
    case Failure::NoLandlock:
        return "use Linux 6.12 or later with Landlock among its security modules, or --wall namespaces";
    case Failure::NoLayers:
    case Failure::Other:
        break;
    }
    return {};
}

bool landlockWouldHelp(Failure failure) {
    return (failure == Failure::NoBubblewrap || failure == Failure::BubblewrapFailed ||
            failure == Failure::NoUserNamespaces) &&
           landlockCanBeTheWall();
}

} // namespace grantscope
