#include "engine/sandbox/launcher/layer.h"

#include "engine/base/paths.h"
#include "engine/sandbox/launcher/middle_layer.h"
#include "engine/sandbox/launcher/mount_calls.h"
#include "engine/sandbox/protocol/launcher_messages.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>

namespace grantscope {
namespace {

// Naming a directory by its descriptor leaves no link to swap, and no `:` or `,` to escape.
std::string descriptorPath(const Descriptor& directory) {
    return "/proc/self/fd/" + std::to_string(directory.get());
}

Descriptor newWorkshopDirectory() {
    static int made = 0;
    const Descriptor workshop(::open(protocol::workshopPath, O_PATH | O_CLOEXEC));
    return makePlanned(workshop, "/layer" + std::to_string(++made));
}

// The kernel leaves a directory of mode 0 here, which `rm -r` trips over, and a mark that stops the next
// mount. LayerStoreUse keeps the note of a crash that the mark stands for.
void tidyWorkDirectory(const Descriptor& work) {
    const Descriptor inner = openPlanned(work, "/work");
    if (!inner || fileKind(descriptorPath(work) + "/work") != FileKind::Directory)
        return;
    ::chmod(descriptorPath(inner).c_str(), S_IRWXU);
    for (const std::string mark : {"/incompat/volatile/dirty", "/incompat/volatile", "/incompat"})
        ::unlinkat(openPlanned(inner, parentPath(mark)).get(), baseName(mark).c_str(),
                   mark.ends_with("dirty") ? 0 : AT_REMOVEDIR);
}

std::string lowerOption(const std::vector<Descriptor>& lowers) {
    std::string lower;
    for (const Descriptor& directory : lowers)
        lower += (lower.empty() ? "" : ":") + descriptorPath(directory);
    return lower;
}

Descriptor newOverlay(const std::vector<Descriptor>& lowers, const Descriptor& upper,
                      const Descriptor& work) {
    tidyWorkDirectory(work); // in case a run was killed before the call below
    // Unless it is volatile, the end of each run would wait for the whole disk to be written out.
    Descriptor overlay = newFileSystem("overlay", {{"lowerdir", lowerOption(lowers)},
                                                   {"upperdir", descriptorPath(upper)},
                                                   {"workdir", descriptorPath(work)},
                                                   {"index", "off"},
                                                   {"userxattr", ""},
                                                   {"volatile", ""}});
    tidyWorkDirectory(work);
    // That is all that the kernel says of a work directory that it cannot use, as on a full disk.
    if (struct statvfs status{}; ::fstatvfs(overlay.get(), &status) == 0 && (status.f_flag & ST_RDONLY) != 0)
        throw Error("the overlay is read-only");
    return overlay;
}

// From the highest, which can serve the most. The kernel refuses one with another mount beneath it.
std::vector<std::string> topsFor(const std::string& source, bool isDirectory, const std::string& home) {
    std::vector<std::string> tops;
    if (isDirectory)
        tops.push_back(source);
    const std::string highest = isWithin(source, home) ? home : parentPath(source);
    for (std::string top = parentPath(source); top != "/" && isWithin(top, highest); top = parentPath(top))
        tops.insert(tops.begin(), top);
    return tops;
}

} // namespace

Layers::Layers(LayerPlan plan) : plan_(std::move(plan)), machine_(::open("/", O_PATH | O_CLOEXEC)) {}

std::vector<Layers::Use> Layers::usesToTry() const {
    if (plan_.store.empty())
        return {Use::MemoryOnly};
    if (!plan_.keepsWrites)
        return {Use::ReadsStore, Use::MemoryOnly};
    return {Use::WritesToStore, Use::ReadsStore, Use::MemoryOnly};
}

// The store mirrors the host's paths, so what a run wrote is found again whichever directory is an overlay's
// top.
Descriptor Layers::mountOverlay(const Overlay& overlay) {
    const std::string stored =
        plan_.store + (overlay.earlier.empty() ? "/writes/files" : "/writes/over-cold") + overlay.top;
    const Descriptor scratch = newWorkshopDirectory();
    std::vector<Descriptor> lowers;
    for (const std::string& above : {overlay.use == Use::ReadsStore ? stored : "", overlay.earlier})
        if (Descriptor directory = above.empty() ? Descriptor() : openPlanned(machine_, above))
            lowers.push_back(std::move(directory));
    for (Descriptor& directory : buildLowerLayers(machine_, overlay.top, plan_.covers, scratch))
        lowers.push_back(std::move(directory));

    const Descriptor layer =
        overlay.layer.empty() ? openPlanned(scratch, "/") : makePlanned(machine_, overlay.layer);
    Descriptor mounted = overlay.use == Use::WritesToStore
                             ? newOverlay(lowers, makePlanned(machine_, stored),
                                          makePlanned(machine_, plan_.store + "/writes/work/" +
                                                                    std::to_string(overlays_.size())))
                             : newOverlay(lowers, makePlanned(layer, "/files"), makePlanned(layer, "/work"));
    // Before Linux 6.15, a part can be taken only from a mount that is attached somewhere.
    attachTree(mounted, makePlanned(scratch, "/whole"), overlay.top);
    return mounted;
}

const Descriptor& Layers::tryToMount(const Overlay& overlay) {
    const auto [known, isNew] = overlays_.try_emplace(overlay);
    // No lower directory of an overlay may lie inside another.
    const bool overlaps = overlay.use == Use::ReadsStore && isWithin(plan_.store, overlay.top);
    try {
        if (isNew && !overlaps)
            known->second = mountOverlay(overlay);
    } catch (const Error& error) {
        lastProblem_ = error.what();
    }
    return known->second;
}

// For a lock file beside a mount point, where no directory above it can be an overlay's top.
Descriptor Layers::copyInMemory(const std::string& file) {
    const Descriptor scratch = newWorkshopDirectory();
    const std::optional<std::string> bytes =
        readRegularFile(descriptorPath(openPlanned(machine_, file)), mebibyte);
    return bytes && replaceEntry(scratch.get(), "copy", *bytes) ? cloneTree(scratch, "/copy", false)
                                                                : Descriptor();
}

Descriptor Layers::treeOf(const std::string& source, bool isDirectory) {
    for (const Use use : usesToTry())
        for (const std::string& top : topsFor(source, isDirectory, plan_.home))
            if (const Descriptor& overlay = tryToMount({top, use})) {
                losesWrites_ = losesWrites_ || (plan_.keepsWrites && use != Use::WritesToStore);
                const std::string part = top == source ? "/" : source.substr(top.size());
                makeWayInLayer(overlay, part, isDirectory);
                return cloneTree(overlay, part, false);
            }
    if (Descriptor copy = isDirectory ? Descriptor() : copyInMemory(source))
        return copy;
    throw SetupError(Failure::NoLayers,
                     "no private layer can be laid over " + source + " (" + lastProblem_ + ')');
}

Descriptor Layers::treeOf(const Graft& graft) {
    if (graft.lasts && graft.earlier.empty())
        return treeOf(graft.source, true);
    for (const Use use : graft.lasts ? usesToTry() : std::vector{Use::MemoryOnly})
        if (const Descriptor& overlay = tryToMount({graft.source, use, graft.earlier, graft.layer}))
            return cloneTree(overlay, "/", false);
    throw SetupError(Failure::NoLayers, lastProblem_);
}

Descriptor Layers::sealedTreeOf(const std::string& source) const {
    if (source != plan_.sealed)
        return {};
    try {
        const std::vector<Descriptor> lowers =
            buildLowerLayers(machine_, source, plan_.covers, newWorkshopDirectory());
        return newFileSystem("overlay", {{"lowerdir", lowerOption(lowers)}, {"userxattr", ""}}, true);
    } catch (const Error&) {
        return {}; // the masks are still laid
    }
}

void makeWayInLayer(const Descriptor& layer, const std::string& path, bool isDirectory) {
    Descriptor directory = openPlanned(layer, "/");
    const std::vector<std::string_view> names = pathComponents(path);
    for (const std::string_view& component : names) {
        const std::string name(component);
        const bool wantsDirectory = isDirectory || &component != &names.back();
        struct stat status {};
        const bool isThere = ::fstatat(directory.get(), name.c_str(), &status, AT_SYMLINK_NOFOLLOW) == 0;
        if (!isThere || S_ISDIR(status.st_mode) != wantsDirectory) {
            if (isThere && ::unlinkat(directory.get(), name.c_str(), 0) != 0)
                removeTree(joinPath(descriptorPath(directory), name));
            if ((wantsDirectory
                     ? ::mkdirat(directory.get(), name.c_str(), 0755)
                     : ::mknodat(directory.get(), name.c_str(), S_IFREG | S_IRUSR | S_IWUSR, 0)) != 0)
                throwSystemError("cannot make a mount point for " + name + " in a private layer");
        }
        directory = openPlanned(directory, '/' + name);
    }
}

} // namespace grantscope
