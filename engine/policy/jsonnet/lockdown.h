#pragma once

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <seccomp.h>
#include <sys/prctl.h>
#include <sys/resource.h>

// What the evaluator of config.jsonnet and the process that starts it agree on.
namespace grantscope::jsonnet {

constexpr rlim_t processorSeconds = 2;
constexpr rlim_t memoryMebibytes = 256;

enum ExitStatus { Evaluated, Failed, OutOfMemory, NotLockedDown };

inline bool lowerLimit(int resource, rlim_t soft, rlim_t hard) {
    rlimit limit{};
    if (::getrlimit(resource, &limit) != 0)
        return false;
    limit = {std::min(soft, limit.rlim_max), std::min(hard, limit.rlim_max)};
    return ::setrlimit(resource, &limit) == 0;
}

/// Leaves this process able to compute, write to the descriptors that it has, and exit. Every other system
/// call fails. It needs no privilege and no namespace.
inline bool lockDown() {
    constexpr rlim_t memory = memoryMebibytes << 20U;
    if (!lowerLimit(RLIMIT_CPU, processorSeconds, processorSeconds + 1) ||
        !lowerLimit(RLIMIT_AS, memory, memory) || ::prctl(PR_SET_DUMPABLE, 0) != 0 ||
        ::prctl(PR_SET_PDEATHSIG, SIGKILL) != 0)
        return false;

    // The filter is never released, since the process ends as soon as it has computed its answer.
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ERRNO(EPERM));
    if (filter == nullptr)
        return false;
    for (const int call : {SCMP_SYS(brk), SCMP_SYS(mmap), SCMP_SYS(mremap), SCMP_SYS(munmap), SCMP_SYS(futex),
                           SCMP_SYS(write), SCMP_SYS(exit_group)})
        if (seccomp_rule_add(filter, SCMP_ACT_ALLOW, call, 0) != 0)
            return false;
    return seccomp_load(filter) == 0;
}

} // namespace grantscope::jsonnet
