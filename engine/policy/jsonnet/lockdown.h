#pragma once

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstddef>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <vector>

// What the evaluator of config.jsonnet and the process that starts it agree on.
namespace grantscope::jsonnet {

constexpr rlim_t processorSeconds = 2;
constexpr rlim_t memoryMebibytes = 256;

enum ExitStatus { Evaluated, Failed, OutOfMemory, NotLockedDown };

#if defined(__x86_64__)
constexpr unsigned architecture = AUDIT_ARCH_X86_64;
#elif defined(__aarch64__)
constexpr unsigned architecture = AUDIT_ARCH_AARCH64;
#elif defined(__riscv) && __riscv_xlen == 64
constexpr unsigned architecture = AUDIT_ARCH_RISCV64;
#else
#error "Name this processor's AUDIT_ARCH constant here"
#endif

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
    std::vector<sock_filter> filter{
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, arch)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, architecture, 1, 0),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
    };
    for (const unsigned call :
         {SYS_brk, SYS_mmap, SYS_mremap, SYS_munmap, SYS_futex, SYS_write, SYS_exit_group}) {
        filter.push_back(BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 1));
        filter.push_back(BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW));
    }
    filter.push_back(BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM));
    const sock_fprog program{static_cast<unsigned short>(filter.size()), filter.data()};

    constexpr rlim_t memory = memoryMebibytes << 20U;
    return lowerLimit(RLIMIT_CPU, processorSeconds, processorSeconds + 1) &&
           lowerLimit(RLIMIT_AS, memory, memory) && ::prctl(PR_SET_DUMPABLE, 0) == 0 &&
           ::prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && ::prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
           ::prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0;
}

} // namespace grantscope::jsonnet
