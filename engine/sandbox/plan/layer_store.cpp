#include "engine/sandbox/plan/layer_store.h"

#include "engine/base/error.h"
#include "engine/base/paths.h"
#include "engine/sandbox/plan/run_cache.h"

#include <algorithm>
#include <fcntl.h>
#include <fmt/format.h>
#include <linux/magic.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/vfs.h>

namespace grantscope {
namespace {

// A store holds `writes`, which the launcher lays out, and these notes. Links are written all at once.
constexpr const char* workspaceNote =
    "workspace"; // a link whose text is `.` and the workspace's path, so it leads nowhere
constexpr const char* identityNote = "identity"; // a link that tells it from a later directory at that path
constexpr const char* bootNote = "boot";         // a link that names the boot in which a run last wrote
// Layers are mounted `volatile`, so a crash can leave their files incomplete. This file is written after a
// run's last write, and like those writes it is not synced. If it is whole after a restart, they reached the
// disk too.
constexpr const char* settledNote = "settled";
constexpr std::string_view settledText = "The last run has ended.\n";

// By descriptors, so that a link which a run has left leads nowhere. Gives the bytes freed.
std::uint64_t removeCachedEntry(int parent, const std::string& name, const std::string& shown) {
    struct stat status {};
    const Descriptor entry(::openat(parent, name.c_str(), O_PATH | O_NOFOLLOW | O_CLOEXEC));
    if (!entry && errno == ENOENT)
        return 0;
    if (!entry || ::fstat(entry.get(), &status) != 0)
        throwSystemError("cannot clear " + shown);
    const bool isDirectory = S_ISDIR(status.st_mode);
    std::uint64_t bytes = isDirectory ? 0 : static_cast<std::uint64_t>(status.st_size);
    if (isDirectory) {
        const std::string pinned = "/proc/self/fd/" + std::to_string(entry.get());
        ::chmod(pinned.c_str(), S_IRWXU);
        for (const DirectoryEntry& inner : listDirectory(pinned + '/'))
            bytes += removeCachedEntry(entry.get(), inner.name, shown);
    }
    if (::unlinkat(parent, name.c_str(), isDirectory ? AT_REMOVEDIR : 0) != 0 && errno != ENOENT)
        throwSystemError("cannot clear " + shown);
    return bytes;
}

std::string storesDirectory(const Machine& machine) {
    return joinPath(realPath(machine.ownHome(XdgHome::State)), "layers");
}

std::string storeInWorkspace(const std::string& workspace) {
    return joinPath(joinPath(workspace, baseName(cacheInRunsTemp)), "layers");
}

bool canHoldALayer(std::string path) {
    struct statfs system {};
    while (::statfs(path.c_str(), &system) != 0 && path != "/")
        path = parentPath(path);
    constexpr std::array<unsigned long, 6> cannot{OVERLAYFS_SUPER_MAGIC, NFS_SUPER_MAGIC,  FUSE_SUPER_MAGIC,
                                                  ECRYPTFS_SUPER_MAGIC,  SMB2_SUPER_MAGIC, V9FS_MAGIC};
    return std::ranges::count(cannot, static_cast<unsigned long>(system.f_type)) == 0 &&
           ::access(path.c_str(), W_OK) == 0;
}

// Follows no link, since a store in the workspace is within a run's reach.
Descriptor openStoreDirectory(const std::string& path, bool creates) {
    Descriptor found = openRealDirectory(path);
    if (!found && errno == ENOENT && creates) {
        ::mkdirat(openStoreDirectory(parentPath(path), true).get(), baseName(path).c_str(), S_IRWXU);
        found = openRealDirectory(path);
    }
    return Descriptor(::openat(found.get(), ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC));
}

std::string entryOf(const Descriptor& store, const char* name) {
    return fmt::format("/proc/self/fd/{}/{}", store.get(), name);
}

void writeNote(const Descriptor& store, const char* name, const std::string& text) {
    if (linkTarget(entryOf(store, name)) == text)
        return;
    removeCachedEntry(store.get(), name, "the note of a layer");
    if (::symlinkat(text.c_str(), store.get(), name) != 0)
        throwSystemError("cannot write the note of a layer");
}

std::string identityOf(const std::string& directory) {
    struct statx status {};
    ::statx(AT_FDCWD, directory.c_str(), 0, STATX_INO | STATX_BTIME, &status);
    return fmt::format("{} {}.{}", status.stx_ino, status.stx_btime.tv_sec, status.stx_btime.tv_nsec);
}

std::string currentBoot() {
    return readRegularFile("/proc/sys/kernel/random/boot_id", 64).value_or("unknown").substr(0, 36);
}

bool isSound(const Descriptor& store, const std::string& workspace) {
    return linkTarget(entryOf(store, identityNote)) == identityOf(workspace) &&
           (linkTarget(entryOf(store, bootNote)) == currentBoot() ||
            readRegularFile(entryOf(store, settledNote), settledText.size()) == settledText);
}

// False if a run is using it. Otherwise none can until `lock` is closed.
bool lockOutRuns(const std::string& store, Descriptor& lock) {
    lock = openStoreDirectory(store, false);
    return !lock || ::flock(lock.get(), LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK;
}

std::uint64_t removeCachedTree(const std::string& path) {
    const Descriptor parent = openRealDirectory(parentPath(path));
    if (!parent && errno != ENOENT)
        throwSystemError("cannot open " + parentPath(path));
    return parent ? removeCachedEntry(parent.get(), baseName(path), path) : 0;
}

} // namespace

std::string layerStoreOf(const Policy& policy) {
    const std::string& workspace = policy.inputs().workspace;
    if (const std::string stores = storesDirectory(policy.machine()); canHoldALayer(stores))
        return joinPath(stores, projectSlug(workspace));
    std::string store = storeInWorkspace(workspace);
    return policy.judgeReal(store, Access::Read).admitted() && canHoldALayer(store) ? store : "";
}

LayerStoreUse::LayerStoreUse(const LayerPlan& plan, const std::string& workspace) {
    if (plan.store.empty())
        return;
    store_ = openStoreDirectory(plan.store, plan.keepsWrites);
    if (!store_ || ::flock(store_.get(), LOCK_SH | LOCK_NB) != 0) {
        store_.close();
        return;
    }
    // The kernel would let two runs write to one layer, with undefined results.
    if (plan.keepsWrites)
        writing_ = Descriptor(::openat(
            store_.get(), "lock", O_RDWR | O_CREAT | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, S_IRUSR | S_IWUSR));
    if (!writing_ || ::flock(writing_.get(), LOCK_EX | LOCK_NB) != 0)
        writing_.close();
    const bool sound = isSound(store_, workspace);
    if (!writing_) {
        if (!sound)
            store_.close();
        return;
    }
    if (!sound) {
        removeCachedEntry(store_.get(), "writes", plan.store);
        // Backup tools leave out a directory with this tag.
        replaceEntry(store_.get(), "CACHEDIR.TAG", "Signature: 8a477f597d28d172789f06886806bc55\n");
        replaceEntry(store_.get(), ".gitignore", "*\n"); // for a store in the workspace
    }
    writeNote(store_, workspaceNote, '.' + workspace);
    writeNote(store_, identityNote, identityOf(workspace));
    writeNote(store_, bootNote, currentBoot());
    ::unlinkat(store_.get(), settledNote, 0);
}

LayerStoreUse::~LayerStoreUse() {
    if (!writing_)
        return;
    const Descriptor note(
        ::openat(store_.get(), settledNote, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR));
    writeAll(note.get(), settledText);
}

void LayerStoreUse::limit(LayerPlan& plan) const {
    plan.keepsWrites = plan.keepsWrites && writing_;
    if (!store_)
        plan.store.clear();
}

std::uint64_t clearRunCache(const Machine& machine, const std::string& workspace) {
    const std::string stores = storesDirectory(machine);
    const std::string own = joinPath(stores, projectSlug(workspace));
    std::array<Descriptor, 2> locks;
    if (!lockOutRuns(own, locks[0]) || !lockOutRuns(storeInWorkspace(workspace), locks[1]))
        throw Error("a run is using the cache of " + workspace + "; clear it once that has ended");
    const std::uint64_t bytes =
        removeCachedTree(own) + removeCachedTree(parentPath(storeInWorkspace(workspace)));
    for (const DirectoryEntry& entry : listDirectory(stores)) {
        const std::string other = joinPath(stores, entry.name);
        const std::optional<std::string> owner = linkTarget(joinPath(other, workspaceNote));
        if (Descriptor lock;
            owner && fileKind(owner->substr(1)) == FileKind::Absent && lockOutRuns(other, lock))
            removeCachedTree(other);
    }
    return bytes;
}

} // namespace grantscope
