#include "engine/sandbox/init/guards.h"

#include "engine/base/descriptor.h"
#include "engine/base/error.h"

#include <array>
#include <cerrno>
#include <fcntl.h>
#include <linux/keyctl.h>
#include <sched.h>
#include <seccomp.h>
#include <sys/syscall.h>

namespace grantscope {

void leaveSessionKeyring() {
    if (::syscall(SYS_keyctl, KEYCTL_JOIN_SESSION_KEYRING, nullptr) < 0 && errno != ENOSYS && errno != EPERM)
        throwSystemError("keyctl");
}

int listenForNamespaces() {
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
    // This filter only listens. It must neither end a 32-bit program nor slow the processor down.
    seccomp_attr_set(filter, SCMP_FLTATR_ACT_BADARCH, SCMP_ACT_ALLOW);
    seccomp_attr_set(filter, SCMP_FLTATR_CTL_SSB, 1);
    for (const scmp_datum_t kind : {CLONE_NEWUSER, CLONE_NEWNS}) {
        const scmp_arg_cmp asksForIt{0, SCMP_CMP_MASKED_EQ, kind, kind};
        for (const int call : {SCMP_SYS(unshare), SCMP_SYS(clone)})
            seccomp_rule_add_array(filter, SCMP_ACT_NOTIFY, call, 1, &asksForIt);
    }
    const int listener = seccomp_load(filter) == 0 ? seccomp_notify_fd(filter) : -1;
    seccomp_release(filter);
    return listener < 0 ? -1 : listener;
}

std::optional<std::string> passNamespaceRequest(int listener) {
    seccomp_notif* request = nullptr;
    seccomp_notif_resp* answer = nullptr;
    if (seccomp_notify_alloc(&request, &answer) != 0)
        return std::nullopt;
    std::optional<std::string> program;
    if (seccomp_notify_receive(listener, request) == 0) {
        const std::string nameFile = "/proc/" + std::to_string(request->pid) + "/comm";
        const Descriptor file(::open(nameFile.c_str(), O_RDONLY | O_CLOEXEC));
        std::array<char, 64> name{};
        const ssize_t size = ::read(file.get(), name.data(), name.size());
        program = size > 1 ? std::string(name.data(), static_cast<std::size_t>(size - 1)) : "a program";
        *answer = {.id = request->id, .flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE};
        seccomp_notify_respond(listener, answer);
    }
    seccomp_notify_free(request, answer);
    return program;
}

} // namespace grantscope
