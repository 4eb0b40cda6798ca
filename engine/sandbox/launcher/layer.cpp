#include "engine/sandbox/launcher/layer.h"

#include "engine/base/paths.h"
#include "engine/sandbox/launcher/mount_calls.h"
#include "engine/sandbox/protocol/launcher_messages.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

namespace grantscope {
namespace {

// Naming a directory by its descriptor leaves no link to swap, and no `:` or `,` to escape.
std::string descriptorPath(const Descriptor& directory) {
    return "/proc/self/fd/" + std::to_string(directory.get());
}

// The kernel leaves a directory of mode 0 here, over which a search of the workspace would trip, and a mark
// that would stop the next mount.
void tidyWorkDirectory(const Descriptor& work) {
    const Descriptor inner = openPlanned(work, "/work");
    ::chmod(descriptorPath(inner).c_str(), S_IRWXU);
    for (const std::string mark : {"/incompat/volatile/dirty", "/incompat/volatile", "/incompat"})
        ::unlinkat(openPlanned(inner, parentPath(mark)).get(), baseName(mark).c_str(),
                   mark.ends_with("dirty") ? 0 : AT_REMOVEDIR);
}

Descriptor mountOverlay(const std::string& lower, const Descriptor& layer) {
    const Descriptor upper = makePlanned(layer, "/files");
    const Descriptor work = makePlanned(layer, "/work");
    // Unless it is volatile, the end of each run would wait for the whole disk to be written out.
    Descriptor overlay = newFileSystem("overlay", {{"lowerdir", lower},
                                                   {"upperdir", descriptorPath(upper)},
                                                   {"workdir", descriptorPath(work)},
                                                   {"userxattr", ""},
                                                   {"volatile", ""}});
    tidyWorkDirectory(work);
    return overlay;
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

Descriptor mountLayered(const Descriptor& machine, const Graft& graft, Descriptor& lock) {
    const Descriptor source = openPlanned(machine, graft.source);
    if (!source)
        throw Error(graft.source + " has gone");
    const Descriptor earlier = graft.earlier.empty() ? Descriptor() : openPlanned(machine, graft.earlier);
    const std::string lower = (earlier ? descriptorPath(earlier) + ':' : "") + descriptorPath(source);
    if (!graft.layer.empty()) {
        try {
            const Descriptor layer = makePlanned(machine, graft.layer);
            lock = lockLayer(layer);
            return mountOverlay(lower, layer);
        } catch (const Error&) {
            lock.close(); // another run has it, or it lies on a file system such as NFS that cannot hold one
        }
    }
    return mountOverlay(lower, newThrowawayLayer());
}

} // namespace grantscope
