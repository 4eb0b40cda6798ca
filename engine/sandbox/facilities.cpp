#include "engine/sandbox/facilities.h"

#include "engine/base/error.h"
#include "engine/base/paths.h"
#include "engine/base/process.h"

#include <algorithm>

namespace grantscope {

namespace {

// An operator who lets runs write to the system itself has chosen that; a program planted elsewhere is never
// used.
bool isSafeToStart(const Policy& policy, const std::string& program) {
    return parentPath(program) == "/usr/bin" || !policy.runCanChange(program);
}

} // namespace

std::string findBubblewrap(const Policy& policy) {
    const std::optional<std::string> program = findProgram(
        policy.host(), "bwrap", [&policy](const std::string& path) { return isSafeToStart(policy, path); });
    if (!program)
        throw Error("Bubblewrap (bwrap) is not on PATH, or only where a run could rewrite it, so nothing can "
                    "be confined");
    return *program;
}

std::optional<std::string> findStrace(const Policy& policy) {
    const std::optional<std::string> program =
        findProgram(policy.host(), "strace", [&policy](const std::string& path) {
            const Ruling ruling = policy.judge(path, Access::Read);
            return ruling.admitted() && ruling.reason != Reason::Private && isSafeToStart(policy, path);
        });
    return program ? std::optional(realPath(*program)) : std::nullopt;
}

std::string remedyFor(std::string_view failure) {
    const auto mentions = [failure](std::initializer_list<std::string_view> parts) {
        return std::ranges::any_of(
            parts, [failure](std::string_view part) { return failure.find(part) != failure.npos; });
    };
    if (mentions({"is not on PATH", "Unknown option"}))
        return "install Bubblewrap 0.8 or later (Debian: apt install bubblewrap)";
    if (mentions({"/dev/fuse", "mount fuse"}))
        return "load the fuse module and give /dev/fuse mode 0666; in a container, pass --device /dev/fuse";
    if (mentions({"namespace", "uid map", "RTM_NEWADDR", "mounts private", "mount proc"}))
        return "allow unprivileged user namespaces: on Ubuntu 24.04 load Grantscope's AppArmor profile, in "
               "Docker "
               "pass --security-opt seccomp=unconfined --security-opt systempaths=unconfined, and elsewhere "
               "check "
               "the sysctls user.max_user_namespaces and kernel.unprivileged_userns_clone";
    if (mentions({"ptrace", "PTRACE"}))
        return "allow a process to trace its children (the sysctl kernel.yama.ptrace_scope at 0 or 1)";
    return {};
}

} // namespace grantscope
