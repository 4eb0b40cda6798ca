#include "engine/sandbox/launcher/layer.h"

#include "engine/base/paths.h"
#include "engine/sandbox/launcher/mount_calls.h"
#include "engine/sandbox/protocol/launcher_messages.h"

#include <fcntl.h>
#include <sys/file.h>

namespace grantscope {
namespace {

// Naming a directory by its descriptor leaves no link to swap, and no `:` or `,` to escape.
std::string descriptorPath(const Descriptor& directory) {
    return "/proc/self/fd/" + std::to_string(directory.get());
}

Descriptor mountOverlay(const std::string& lower, const Descriptor& layer) {
    const Descriptor upper = makePlanned(layer, "/files");
    const Descriptor work = makePlanned(layer, "/work");
    return newFileSystem("overlay", {{"lowerdir", lower},
                                     {"upperdir", descriptorPath(upper)},
                                     {"workdir", descriptorPath(work)},
                                     {"userxattr", ""}});
}

// The kernel would let two runs mount one layer, with undefined results.
Descriptor lockLayer(const Descriptor& layer) {
    Descriptor lock(::openat(layer.get(), ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC));
    if (!lock || ::flock(lock.get(), LOCK_EX | LOCK_NB) != 0)
        throwSystemError("flock");
    return lock;
}

Descriptor newThrowawayLayer() {
    static int made = 0;
    const Descriptor workshop(::open(protocol::workshopPath, O_PATH | O_CLOEXEC));
    return makePlanned(workshop, "/layer" + std::to_string(++made));
}

} // namespace

Descriptor mountLayered(const Descriptor& host, const Graft& graft, Descriptor& lock) {
    const Descriptor source = openPlanned(host, graft.source);
    if (!source)
        throw Error(graft.source + " has gone");
    const Descriptor earlier = graft.earlier.empty() ? Descriptor() : openPlanned(host, graft.earlier);
    const std::string lower = (earlier ? descriptorPath(earlier) + ':' : "") + descriptorPath(source);
    if (!graft.layer.empty()) {
        try {
            const Descriptor layer = makePlanned(host, graft.layer);
            lock = lockLayer(layer);
            return mountOverlay(lower, layer);
        } catch (const Error&) {
            lock.close(); // another run has it, or it lies on a file system such as NFS that cannot hold one
        }
    }
    return mountOverlay(lower, newThrowawayLayer());
}

} // namespace grantscope
