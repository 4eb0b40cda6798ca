#include "engine/sandbox/init/call_filter.h"

#include "engine/base/error.h"
#include "engine/sandbox/protocol/landlock.h"

#include <array>
#include <cerrno>
#include <memory>
#include <sched.h>
#include <seccomp.h>
#include <sys/ioctl.h>
#include <sys/socket.h>

namespace grantscope {
namespace {

// Debuggers and sanitizers need ptrace, process_vm_readv and personality, so those are not here.
constexpr std::array closedCalls{
    // Large parts of the kernel that an ordinary user can reach
    "bpf", "perf_event_open", "userfaultfd", "fanotify_init", "add_key", "keyctl", "request_key", "syslog",
    // Mounts, and ways around them
    "mount", "umount", "umount2", "pivot_root", "fsopen", "fsconfig", "fsmount", "fspick", "move_mount",
    "open_tree", "mount_setattr", "setns", "open_by_handle_at",
    // Running the machine
    "init_module", "finit_module", "delete_module", "kexec_load", "kexec_file_load", "reboot", "swapon",
    "swapoff", "acct", "quotactl", "iopl", "ioperm"};

// Programs do without these if the kernel seems too old for them.
constexpr std::array absentCalls{"io_uring_setup", "io_uring_enter", "io_uring_register"};

// Without namespaces, these reach the objects of the operator's other programs.
constexpr std::array sharedObjectCalls{"shmget", "shmat",   "shmctl",     "msgget",
                                       "msgsnd", "msgrcv",  "msgctl",     "semget",
                                       "semop",  "semctl",  "semtimedop", "semtimedop_time64",
                                       "ipc",    "mq_open", "mq_unlink"};

// The kernel ignores the upper half of an int, so a comparison must too.
scmp_arg_cmp intArgumentIs(unsigned index, scmp_datum_t value, scmp_datum_t mask = 0xffff'ffff) {
    return {index, SCMP_CMP_MASKED_EQ, mask, value};
}

class CallFilter {
public:
    CallFilter() {
        if (!filter_)
            throw Error("cannot make a seccomp filter");
        check(seccomp_attr_set(filter_.get(), SCMP_FLTATR_ACT_BADARCH, SCMP_ACT_ERRNO(ENOSYS)));
        check(seccomp_attr_set(filter_.get(), SCMP_FLTATR_CTL_SSB, 1)); // or the processor is slowed down
    }

    /// 32-bit programs go on working, under the rules that are added from now on.
    void coverOldPrograms() {
        if (seccomp_arch_native() == SCMP_ARCH_X86_64)
            check(seccomp_arch_add(filter_.get(), SCMP_ARCH_X86));
        else if (seccomp_arch_native() == SCMP_ARCH_AARCH64)
            check(seccomp_arch_add(filter_.get(), SCMP_ARCH_ARM));
    }

    void refuse(const char* call, int error, std::initializer_list<scmp_arg_cmp> conditions = {}) {
        check(seccomp_rule_add_array(filter_.get(), SCMP_ACT_ERRNO(static_cast<unsigned>(error)),
                                     seccomp_syscall_resolve_name(call),
                                     static_cast<unsigned>(conditions.size()), conditions.begin()));
    }

    void load() { check(seccomp_load(filter_.get())); }

private:
    static void check(int result) {
        errno = -result;
        if (result < 0)
            throwSystemError("cannot filter system calls");
    }

    std::unique_ptr<void, void (*)(scmp_filter_ctx)> filter_{seccomp_init(SCMP_ACT_ALLOW), seccomp_release};
};

void closeWhatNamespacesKeepApart(CallFilter& filter) {
    for (const char* call : sharedObjectCalls)
        filter.refuse(call, EPERM);
    // Landlock's own rules cover only TCP, and a socket on the disk only from ABI 9.
    if (kernelGuardsSockets()) {
        filter.refuse("socket", EACCES, {{0, SCMP_CMP_NE, AF_UNIX, 0}});
    } else {
        filter.refuse("socket", EACCES);
        for (const scmp_datum_t canBeRedirected : {SOCK_DGRAM, SOCK_RAW})
            filter.refuse("socketpair", EACCES, {intArgumentIs(1, canBeRedirected, 0xf)});
    }
    // A limit on its processor time would end another process.
    filter.refuse("prlimit64", EPERM, {{0, SCMP_CMP_NE, 0, 0}, {2, SCMP_CMP_NE, 0, 0}});
    for (const char* call : {"unshare", "clone"})
        filter.refuse(call, EPERM, {intArgumentIs(0, CLONE_NEWUSER, CLONE_NEWUSER)});
    filter.refuse("clone3", ENOSYS); // a filter cannot see its flags
}

} // namespace

void filterSystemCalls(WallChoice wall, bool listenerMakesOldSockets) {
    CallFilter filter;
    // On x86 the next rule would refuse every socket that is made through `socketcall`, whatever its family.
    if (!listenerMakesOldSockets)
        filter.coverOldPrograms();
    // A network namespace does not hold back all of the rarer families, such as AF_VSOCK.
    if (wall == WallChoice::Namespaces)
        filter.refuse("socket", EAFNOSUPPORT, {{0, SCMP_CMP_GT, AF_NETLINK, 0}});
    if (listenerMakesOldSockets)
        filter.coverOldPrograms();
    for (const char* call : closedCalls)
        filter.refuse(call, EPERM);
    for (const char* call : absentCalls)
        filter.refuse(call, ENOSYS);
    for (const scmp_datum_t typesIntoTerminal : {TIOCSTI, TIOCLINUX})
        filter.refuse("ioctl", EPERM, {intArgumentIs(1, typesIntoTerminal)});
    if (wall == WallChoice::Landlock)
        closeWhatNamespacesKeepApart(filter);
    filter.load();
}

} // namespace grantscope
