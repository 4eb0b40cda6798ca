#pragma once

#include <algorithm>
#include <tuple>
#include <unistd.h>

namespace grantscope {

/// What one run may take of the machine. The defaults lie well above what real builds use.
struct RunLimits {
    /// Threads count too, as they do for the kernel.
    int processes = std::max(8192, 128 * static_cast<int>(::sysconf(_SC_NPROCESSORS_ONLN)));
    /// For each of /tmp, /dev/shm and the layers in memory: a quarter of the machine's memory.
    int temporaryMebibytes =
        static_cast<int>(::sysconf(_SC_PHYS_PAGES) / 4 / ((1L << 20) / ::sysconf(_SC_PAGESIZE)));

    auto fields() { return std::tie(processes, temporaryMebibytes); }
};

} // namespace grantscope
