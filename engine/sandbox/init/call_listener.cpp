#include "engine/sandbox/init/call_listener.h"

#include <array>
#include <cerrno>
#include <fcntl.h>
#include <sched.h>
#include <seccomp.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/uio.h>

namespace grantscope {
namespace {

std::string nameOfProcess(unsigned process) {
    const std::string nameFile = "/proc/" + std::to_string(process) + "/comm";
    const Descriptor file(::open(nameFile.c_str(), O_RDONLY | O_CLOEXEC));
    std::array<char, 64> name{};
    const ssize_t size = ::read(file.get(), name.data(), name.size());
    return size > 1 ? std::string(name.data(), static_cast<std::size_t>(size - 1)) : "a program";
}

// `socketcall` has its arguments in memory, where no filter sees them and another thread could change them
// after we had looked. So we make the socket ourselves, and hand it over. Gives an errno, or 0.
int makeSocketFor(int listener, const seccomp_notif& request) {
    constexpr int socketcall = 102;
    if (request.data.nr != socketcall)
        return EAFNOSUPPORT; // a direct call is heard only for a rare family
    std::array<int, 3> arguments{};
    const iovec ours{arguments.data(), sizeof arguments};
    // NOLINTNEXTLINE(performance-no-int-to-ptr): it is an address in the other process
    const iovec theirs{reinterpret_cast<void*>(request.data.args[1] & 0xffff'ffffU), sizeof arguments};
    if (::process_vm_readv(static_cast<pid_t>(request.pid), &ours, 1, &theirs, 1, 0) != sizeof arguments)
        return EFAULT;
    const auto [family, type, protocol] = arguments;
    if (family < 0 || family > AF_NETLINK)
        return EAFNOSUPPORT;
    const Descriptor socket(::socket(family, type | SOCK_CLOEXEC, protocol));
    if (!socket)
        return errno;
    const seccomp_notif_addfd gift{.id = request.id,
                                   .flags = SECCOMP_ADDFD_FLAG_SEND,
                                   .srcfd = static_cast<unsigned>(socket.get()),
                                   .newfd_flags = (type & SOCK_CLOEXEC) != 0 ? unsigned{O_CLOEXEC} : 0U};
    return ::ioctl(listener, SECCOMP_IOCTL_NOTIF_ADDFD, &gift) < 0 ? errno : 0;
}

std::optional<protocol::FromInit> newsOf(const seccomp_notif& request) {
    if (request.data.nr == SCMP_SYS(unshare) || request.data.nr == SCMP_SYS(clone))
        return protocol::TriedNamespace{nameOfProcess(request.pid)};
    // A process of the run may have the same number.
    if (::access(("/proc/" + std::to_string(request.data.args[0])).c_str(), F_OK) == 0)
        return std::nullopt;
    return protocol::SoughtOutsider{nameOfProcess(request.pid)};
}

} // namespace

void CallListener::start(const std::vector<int>& outsiders) {
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
    // This filter must neither end a 32-bit program nor slow the processor down.
    seccomp_attr_set(filter, SCMP_FLTATR_ACT_BADARCH, SCMP_ACT_ALLOW);
    seccomp_attr_set(filter, SCMP_FLTATR_CTL_SSB, 1);
    const auto hear = [filter](int call, std::initializer_list<scmp_arg_cmp> conditions) {
        return seccomp_rule_add_array(filter, SCMP_ACT_NOTIFY, call, static_cast<unsigned>(conditions.size()),
                                      conditions.begin()) == 0;
    };
    for (const scmp_datum_t kind : {CLONE_NEWUSER, CLONE_NEWNS})
        for (const int call : {SCMP_SYS(unshare), SCMP_SYS(clone)})
            hear(call, {{0, SCMP_CMP_MASKED_EQ, kind, kind}});
    // A call that is heard can be interrupted, so those on the run's own processes are left alone.
    for (const int outsider : outsiders) {
        const scmp_arg_cmp isAboutIt{0, SCMP_CMP_EQ, static_cast<scmp_datum_t>(outsider), 0};
        hear(SCMP_SYS(kill), {isAboutIt, {1, SCMP_CMP_EQ, 0, 0}});
        hear(SCMP_SYS(pidfd_open), {isAboutIt});
    }
    // Under strace the run could trace us too, and answer its own calls. We are then not process 1.
    const bool hearsSockets = ::getpid() == 1 && seccomp_arch_native() == SCMP_ARCH_X86_64 &&
                              seccomp_arch_add(filter, SCMP_ARCH_X86) == 0 &&
                              hear(SCMP_SYS(socket), {{0, SCMP_CMP_GT, AF_NETLINK, 0}});
    if (const int listener = seccomp_load(filter) == 0 ? seccomp_notify_fd(filter) : -1; listener >= 0)
        listener_ = Descriptor(listener);
    makesOldSockets_ = hearsSockets && listener_;
    seccomp_release(filter);
}

std::optional<protocol::FromInit> CallListener::serve() const {
    seccomp_notif* request = nullptr;
    seccomp_notif_resp* answer = nullptr;
    if (seccomp_notify_alloc(&request, &answer) != 0)
        return std::nullopt;
    std::optional<protocol::FromInit> news;
    if (seccomp_notify_receive(listener_.get(), request) == 0) {
        *answer = {.id = request->id};
        if (request->data.arch != seccomp_arch_native()) {
            answer->error = -makeSocketFor(listener_.get(), *request);
        } else {
            news = newsOf(*request);
            answer->flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE;
        }
        if (answer->error != 0 || answer->flags != 0) // a socket was the answer itself
            seccomp_notify_respond(listener_.get(), answer);
    }
    seccomp_notify_free(request, answer);
    return news;
}

} // namespace grantscope
