#pragma once

#include <linux/landlock.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace grantscope {

/// Negative where the kernel has no Landlock, or a container forbids it.
inline long landlockVersion() {
    return ::syscall(SYS_landlock_create_ruleset, nullptr, 0, LANDLOCK_CREATE_RULESET_VERSION);
}

/// Before ABI 6, of Linux 6.12, Landlock lets a run signal every process of its user.
inline bool landlockCanBeTheWall() {
    return landlockVersion() >= 6;
}

/// A read-only mount does not stop connect() on a socket in it. Landlock does, from ABI 9.
inline bool kernelGuardsSockets() {
    return landlockVersion() >= 9;
}

} // namespace grantscope
