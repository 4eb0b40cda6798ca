#include "engine/sandbox/init/landlock_rules.h"

#include "engine/sandbox/protocol/landlock.h"

#include <array>
#include <fcntl.h>
#include <linux/capability.h>
#include <linux/openat2.h>
#include <sys/prctl.h>
#include <sys/stat.h>

namespace grantscope {
namespace {

// Debian 12's headers end at ABI 2.
constexpr std::uint64_t mayTruncate = 1U << 14U;
constexpr std::uint64_t mayControlDevice = 1U << 15U;
constexpr std::uint64_t mayConnect = 1U << 16U;
constexpr std::uint64_t tcpBindAndConnect = 3;
constexpr std::uint64_t abstractSocketsAndSignals = 3;

struct Handled {
    std::uint64_t files = 0;
    std::uint64_t network = 0;
    std::uint64_t scopes = 0;
};

Descriptor makeRuleset(const Handled& handled) {
    Descriptor ruleset(static_cast<int>(::syscall(SYS_landlock_create_ruleset, &handled, sizeof handled, 0)));
    if (!ruleset)
        throwSystemError("landlock_create_ruleset");
    return ruleset;
}

void addRule(const Descriptor& ruleset, int file, std::uint64_t rights, const std::string& name) {
    const landlock_path_beneath_attr rule{rights, file};
    if (::syscall(SYS_landlock_add_rule, ruleset.get(), LANDLOCK_RULE_PATH_BENEATH, &rule, 0) != 0)
        throwSystemError("landlock_add_rule " + name);
}

// A root that has gone, or has become a link since it was planned, admits nothing.
Descriptor openRoot(const std::string& path) {
    const open_how how{.flags = O_PATH | O_CLOEXEC, .resolve = RESOLVE_NO_SYMLINKS};
    return Descriptor(static_cast<int>(::syscall(SYS_openat2, AT_FDCWD, path.c_str(), &how, sizeof how)));
}

// Landlock asks for this right only where the socket was bound outside the run. A directory never gets it.
void admitSockets(const Descriptor& ruleset, const std::vector<std::string>& sockets) {
    for (const std::string& path : sockets) {
        const Descriptor socket = openRoot(path);
        if (struct stat status{}; socket && ::fstat(socket.get(), &status) == 0 && S_ISSOCK(status.st_mode))
            addRule(ruleset, socket.get(), mayConnect, path);
    }
}

void restrictSelf(const Descriptor& ruleset) {
    if (::prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 ||
        ::syscall(SYS_landlock_restrict_self, ruleset.get(), 0) != 0)
        throwSystemError("landlock_restrict_self");
}

} // namespace

// No other file right is handled, since Landlock would refuse before the skeleton could report.
void guardSockets(const std::vector<std::string>& sockets) {
    if (!kernelGuardsSockets())
        return;
    // Any ruleset refuses renames across directories unless it grants them.
    const Descriptor ruleset = makeRuleset({LANDLOCK_ACCESS_FS_REFER | mayConnect});
    addRule(ruleset, openRoot("/").get(), LANDLOCK_ACCESS_FS_REFER, "/");
    admitSockets(ruleset, sockets);
    restrictSelf(ruleset);
}

LandlockRules::LandlockRules(const protocol::Begin& order, int terminal) {
    const std::uint64_t every = (mayConnect - 1) | (kernelGuardsSockets() ? mayConnect : 0);
    const std::uint64_t reading =
        LANDLOCK_ACCESS_FS_EXECUTE | LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_READ_DIR;
    const std::uint64_t writing =
        every & ~(LANDLOCK_ACCESS_FS_MAKE_CHAR | LANDLOCK_ACCESS_FS_MAKE_BLOCK | mayConnect);
    const std::uint64_t ofFiles = LANDLOCK_ACCESS_FS_EXECUTE | LANDLOCK_ACCESS_FS_READ_FILE |
                                  LANDLOCK_ACCESS_FS_WRITE_FILE | mayTruncate | mayControlDevice;
    ruleset_ = makeRuleset({every, tcpBindAndConnect, abstractSocketsAndSignals});
    for (const protocol::LandlockRoot& root : order.landlockRoots) {
        const Descriptor file = openRoot(root.path);
        if (struct stat status{}; file && ::fstat(file.get(), &status) == 0)
            addRule(ruleset_, file.get(),
                    (root.writable ? writing : reading) & (S_ISDIR(status.st_mode) ? every : ofFiles),
                    root.path);
    }
    if (kernelGuardsSockets())
        admitSockets(ruleset_, order.sockets);
    if (terminal >= 0)
        addRule(ruleset_, terminal, writing & ofFiles, "for the terminal");
}

void LandlockRules::enter() const {
    restrictSelf(ruleset_);
    __user_cap_header_struct header{_LINUX_CAPABILITY_VERSION_3, 0};
    const std::array<__user_cap_data_struct, _LINUX_CAPABILITY_U32S_3> none{};
    if (::syscall(SYS_capset, &header, none.data()) != 0)
        throwSystemError("capset");
}

} // namespace grantscope
