#include "engine/sandbox/launcher/stage.h"

#include "engine/base/paths.h"
#include "engine/sandbox/launcher/mount_calls.h"
#include "engine/sandbox/protocol/launcher_messages.h"

#include <algorithm>
#include <fcntl.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/stat.h>

namespace grantscope {
namespace {

void writeOwnSetting(const std::string& name, const std::string& value) {
    const std::string file = "/proc/self/" + name;
    const Descriptor setting(::open(file.c_str(), O_WRONLY | O_CLOEXEC));
    if (!setting || !writeAll(setting.get(), value))
        throwSystemError("cannot set up a user namespace: " + file);
}

void enterOwnNamespaces() {
    const std::string user = std::to_string(::geteuid());
    const std::string group = std::to_string(::getegid());
    if (::unshare(CLONE_NEWUSER | CLONE_NEWNS) != 0)
        throwSystemError("cannot create a user namespace");
    writeOwnSetting("setgroups", "deny");
    writeOwnSetting("uid_map", user + ' ' + user + " 1");
    writeOwnSetting("gid_map", group + ' ' + group + " 1");
    if (::mount(nullptr, "/", nullptr, MS_REC | MS_PRIVATE, nullptr) != 0)
        throwSystemError("cannot make the mounts private");
    // Bubblewrap binds the machine's own /dev/null and the like, whose modes a run as root could otherwise
    // change. A device can still be written through a read-only mount.
    mount_attr readOnly{.attr_set = MOUNT_ATTR_RDONLY};
    if (::mount_setattr(AT_FDCWD, "/dev", AT_RECURSIVE, &readOnly, sizeof readOnly) != 0 && errno != EINVAL)
        throwSystemError("cannot protect the machine's devices"); // EINVAL: /dev is no mount of its own
}

void makeMountPoint(const Descriptor& stage, const Mount& mount) {
    const char* path = mount.path.c_str() + 1;
    if ((mount.file == FileKind::Directory ? ::mkdirat(stage.get(), path, S_IRWXU)
                                           : ::mknodat(stage.get(), path, S_IFREG | S_IRUSR, 0)) != 0 &&
        errno != EEXIST)
        throwSystemError("cannot make a mount point for " + mount.path);
}

Descriptor textAsMount(const std::string& text, mode_t mode = 0644) {
    static int made = 0;
    const std::string name = "text" + std::to_string(++made);
    const Descriptor workshop(::open(protocol::workshopPath, O_PATH | O_CLOEXEC));
    const Descriptor file(
        ::openat(workshop.get(), name.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode));
    if (!file || !writeAll(file.get(), text))
        throwSystemError("cannot write a file for the run");
    return cloneTree(workshop, '/' + name, true);
}

} // namespace

FuseMount mountFuse() {
    // The kernel accepts only a device that was opened in the mount's own user namespace.
    Descriptor device(::open("/dev/fuse", O_RDWR | O_CLOEXEC | O_NONBLOCK));
    if (!device)
        throwSystemError("/dev/fuse");
    Descriptor root = newFileSystem("fuse", {{"source", "grantscope"},
                                             {"fd", std::to_string(device.get())},
                                             {"rootmode", "40000"},
                                             {"user_id", std::to_string(::geteuid())},
                                             {"group_id", std::to_string(::getegid())}});
    return {std::move(device), std::move(root)};
}

FuseMount mountSkeletonPrivately() {
    Failure failure = Failure::NoUserNamespaces;
    try {
        enterOwnNamespaces();
        failure = Failure::NoFuse;
        return mountFuse();
    } catch (const Error& error) {
        throw SetupError(failure, error.what());
    }
}

Stage::Stage(Descriptor skeleton, LayerPlan layers, int temporaryMebibytes)
    : machine_(::open("/", O_PATH | O_CLOEXEC)), bareSkeleton_(std::move(skeleton)),
      temporarySize_(std::to_string(temporaryMebibytes) + 'm'), layers_(std::move(layers)) {
    const Descriptor workshop = newFileSystem("tmpfs", {{"mode", "0700"}, {"size", temporarySize_}});
    attachTree(workshop, Descriptor(::open(protocol::workshopPath, O_PATH | O_CLOEXEC)),
               protocol::workshopPath);
    attachTree(bareSkeleton_, makePlanned(workshop, "/bare"), "the skeleton");
    root_ = cloneTree(bareSkeleton_, "/", false);
    attachTree(root_, makePlanned(workshop, baseName(protocol::stagePath)), protocol::stagePath);
    if (::mount(nullptr, protocol::stagePath, nullptr, MS_SHARED, nullptr) != 0)
        throwSystemError("cannot share the stage");
}

void Stage::useGate(Descriptor gate, const std::vector<std::string>& roots) {
    gate_ = std::move(gate);
    attachTree(gate_, makePlanned(machine_, protocol::workshopPath + std::string("/gate")), "the gate");
    for (std::size_t i = 0; i < roots.size(); ++i)
        inGate_[roots[i]] = '/' + std::to_string(i);
}

Descriptor Stage::treeFor(const Mount& mount) {
    if (auto prepared = preparedTrees_.extract({mount.kind, mount.path}))
        return std::move(prepared.mapped());
    if (mount.kind == MountKind::Layered)
        return layers_.treeOf(mount.path, mount.file == FileKind::Directory);
    if (Descriptor sealed =
            mount.kind == MountKind::ReadOnly ? layers_.sealedTreeOf(mount.path) : Descriptor())
        return sealed;
    if (const auto gated = inGate_.find(mount.path);
        gated != inGate_.end() && mount.kind == MountKind::Writable)
        return cloneTree(gate_, gated->second, false);
    if (mount.kind == MountKind::Temporary)
        return newFileSystem("tmpfs", {{"mode", "1777"}, {"size", temporarySize_}});
    // The skeleton's nodes stay writable, so that a write reaches it and is reported.
    const bool fromSkeleton = mount.kind == MountKind::Mask || mount.kind == MountKind::Split;
    return cloneTree(fromSkeleton ? bareSkeleton_ : machine_, mount.path, mount.kind == MountKind::ReadOnly);
}

Descriptor Stage::overlayFor(const Graft& graft) {
    auto prepared = preparedOverlays_.extract(graft.target);
    return prepared ? std::move(prepared.mapped()) : layers_.treeOf(graft);
}

void Stage::prepare(const std::vector<Mount>& mounts, const std::vector<Graft>& grafts) {
    try {
        for (const Graft& graft : grafts)
            if (graft.kind == Graft::Kind::Layered)
                preparedOverlays_.emplace(graft.target, overlayFor(graft));
        for (const Mount& mount : mounts) {
            if (Descriptor tree = treeFor(mount))
                preparedTrees_.emplace(std::pair(mount.kind, mount.path), std::move(tree));
            // The kernel remembers the skeleton's answers, which saves asking when the mount is attached.
            const auto holdsIt = [&mount](const Mount& other) {
                return isWithin(parentPath(mount.path), other.path);
            };
            if (std::ranges::none_of(mounts, holdsIt))
                openPlanned(root_, mount.path);
        }
    } catch (const Error&) {
        preparedTrees_.clear(); // in case descriptors have run out
    }
}

void Stage::makeWayFor(const std::string& path, bool isDirectory, bool isLayer) {
    auto holder = layeredAt_.end();
    for (std::string above = path; !layeredAt_.empty() && holder == layeredAt_.end() && above != "/";)
        holder = layeredAt_.find(above = parentPath(above));
    if (holder != layeredAt_.end() && holder->second)
        makeWayInLayer(openPlanned(root_, holder->first), path.substr(holder->first.size()), isDirectory);
    if (isLayer || holder != layeredAt_.end())
        layeredAt_[path] = isLayer;
}

// The host has nothing at these paths, so the plan has no mask for them. But an earlier run's writes may.
void Stage::closeRefusedPathsIn(const std::string& source, const std::string& target) {
    for (const Cover& cover : layers_.covers()) {
        if (cover.kind != Cover::Kind::Nothing || !isWithin(cover.path, source))
            continue;
        const std::string path = rebasePath(cover.path, source, target);
        const Descriptor file = tryOpenPlanned(root_, path);
        if (struct stat status{}; file && ::fstat(file.get(), &status) == 0)
            attachTree(S_ISDIR(status.st_mode) ? newFileSystem("tmpfs", {{"mode", "0"}}, true)
                                               : textAsMount("", 0),
                       file, path);
    }
}

void Stage::attach(const Mount& mount) {
    const Descriptor tree = treeFor(mount);
    if (tree && hasOwnTemp_ && parentPath(mount.path) == "/tmp")
        makeMountPoint(root_, mount);
    hasOwnTemp_ = hasOwnTemp_ || mount.kind == MountKind::Temporary;
    if (tree)
        makeWayFor(mount.path, mount.file == FileKind::Directory, mount.kind == MountKind::Layered);
    const Descriptor target = openPlanned(root_, mount.path);
    if (tree && target)
        attachTree(tree, target, mount.path);
    if (target && mount.kind == MountKind::Layered)
        closeRefusedPathsIn(mount.path, mount.path);
    // Something that has gone may stay unmounted only if it is gone from the run too.
    if (!tree && target && mount.kind != MountKind::Writable && fileKind(mount.path) != FileKind::Absent)
        throw Error(mount.path + " changed while the run was being set up; try again");
}

void Stage::cover(const Mount& mount) {
    if (mount.file == FileKind::Directory && !covered_.contains(mount.path))
        covered_[mount.path] = openPlanned(root_, mount.path);
    attach(mount);
}

void Stage::attachBeneathCover(const Mount& mount) {
    const auto directory = covered_.find(parentPath(mount.path));
    if (directory == covered_.end() || mount.file == FileKind::Link ||
        !attachedBeneath_.insert(mount.path).second)
        return;
    const Descriptor tree = cloneTree(machine_, mount.path, mount.kind == MountKind::ReadOnly);
    Descriptor target = openPlanned(directory->second, '/' + baseName(mount.path));
    if (tree && target)
        attachTree(tree, target, mount.path);
    if (mount.file == FileKind::Directory)
        covered_.emplace(mount.path, std::move(target));
}

bool Stage::attach(const Graft& graft) {
    if (graft.kind == Graft::Kind::Layered) {
        try {
            const Descriptor tree = overlayFor(graft);
            makeWayFor(graft.target, true, true);
            attachTree(tree, makePlanned(root_, graft.target), graft.target);
        } catch (const Error&) {
            return false;
        }
        closeRefusedPathsIn(graft.source, graft.target);
        return true;
    }
    if (graft.kind == Graft::Kind::Text) {
        makeWayFor(graft.target, false, false);
        attachTree(textAsMount(graft.text), openPlanned(root_, graft.target), graft.target);
        return true;
    }
    const Descriptor tree = graft.kind == Graft::Kind::Writable
                                ? cloneTree(machine_, graft.source, false)
                                : newFileSystem("tmpfs", {{"mode", "0"}}, true);
    if (!tree)
        throw Error(graft.source + " has gone");
    attachTree(tree, makePlanned(root_, graft.target), graft.target);
    return true;
}

} // namespace grantscope
