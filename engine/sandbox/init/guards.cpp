#include "engine/sandbox/init/guards.h"

#include "engine/base/error.h"

#include <cerrno>
#include <linux/keyctl.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace grantscope {

void leaveSessionKeyring() {
    if (::syscall(SYS_keyctl, KEYCTL_JOIN_SESSION_KEYRING, nullptr) < 0 && errno != ENOSYS && errno != EPERM)
        throwSystemError("keyctl");
}

} // namespace grantscope
