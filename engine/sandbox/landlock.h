#pragma once

#include <linux/landlock.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace grantscope {

/// A read-only mount does not stop connect() on a socket in it. Landlock does, from ABI 9.
inline bool kernelGuardsSockets() {
    return ::syscall(SYS_landlock_create_ruleset, nullptr, 0, LANDLOCK_CREATE_RULESET_VERSION) >= 9;
}

} // namespace grantscope
