#include "engine/policy/rules/devices.h"

#include "engine/base/paths.h"

#include <algorithm>
#include <array>
#include <linux/major.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

namespace grantscope {
namespace {

// By number, since a name proves nothing: memory, ports, raw disks, and the operator's screens and terminals.
bool reachesPastThePolicy(dev_t device) {
    const unsigned kind = major(device);
    const unsigned unit = minor(device);
    constexpr unsigned virtualConsoles = 64; // serial ports follow them
    return (kind == MEM_MAJOR && (unit == 1 || unit == 2 || unit == 4)) ||
           (kind == TTY_MAJOR && unit < virtualConsoles) || kind == TTYAUX_MAJOR || kind == VCS_MAJOR ||
           kind == SCSI_GENERIC_MAJOR ||
           (kind >= UNIX98_PTY_SLAVE_MAJOR && kind < UNIX98_PTY_SLAVE_MAJOR + UNIX98_PTY_MAJOR_COUNT);
}

} // namespace

bool isInEveryRunsDev(std::string_view realPath) {
    constexpr std::array places{"/dev/null",    "/dev/zero", "/dev/full",           "/dev/random",
                                "/dev/urandom", "/dev/tty",  "/dev/ptmx",           "/dev/pts",
                                "/dev/shm",     "/dev/fd",   "/dev/stdin",          "/dev/stdout",
                                "/dev/stderr",  "/dev/core", "/dev/grantscope-init"};
    return std::ranges::any_of(places,
                               [realPath](std::string_view place) { return isWithin(realPath, place); });
}

std::optional<std::string> deviceProblem(const std::string& realPath) {
    if (isInEveryRunsDev(realPath))
        return "the host's terminals, shared memory and harmless devices are never shared";
    struct stat status {};
    if (::lstat(realPath.c_str(), &status) != 0)
        return "this machine has no such device";
    if (S_ISBLK(status.st_mode))
        return "a disk would show every file on it, credentials too";
    if (!S_ISCHR(status.st_mode))
        return "in /dev, only a device can be granted, each by its name";
    if (reachesPastThePolicy(status.st_rdev))
        return "it would give a run your memory, disks or terminals";
    return std::nullopt;
}

bool isGrantableDevice(const std::string& realPath) {
    return realPath.starts_with("/dev/") && !deviceProblem(realPath);
}

bool isDeviceFile(const std::string& realPath) {
    struct stat status {};
    return ::lstat(realPath.c_str(), &status) == 0 && (S_ISCHR(status.st_mode) || S_ISBLK(status.st_mode));
}

} // namespace grantscope
