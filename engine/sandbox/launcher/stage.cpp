#include "engine/sandbox/launcher/stage.h"

#include "engine/base/error.h"
#include "engine/base/paths.h"
#include "engine/sandbox/launch_order.h"

#include <fcntl.h>
#include <linux/openat2.h>
#include <map>
#include <sched.h>
#include <sys/mount.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>

namespace grantscope {
namespace {

// Bubblewrap wants both on every mount, and need not remount those that have them.
constexpr unsigned harmless = MOUNT_ATTR_NOSUID | MOUNT_ATTR_NODEV;

void writeOwnSetting(const std::string& name, const std::string& value) {
    const std::string file = "/proc/self/" + name;
    const Descriptor setting(::open(file.c_str(), O_WRONLY | O_CLOEXEC));
    if (!setting || !writeAll(setting.get(), value))
        throwSystemError("cannot set up a user namespace: " + file);
}

Descriptor newFileSystem(const std::string& type, const std::map<std::string, std::string>& options) {
    const Descriptor context(::fsopen(type.c_str(), FSOPEN_CLOEXEC));
    bool made = static_cast<bool>(context);
    for (const auto& [key, value] : options)
        made = made && ::fsconfig(context.get(), FSCONFIG_SET_STRING, key.c_str(), value.c_str(), 0) == 0;
    made = made && ::fsconfig(context.get(), FSCONFIG_CMD_CREATE, nullptr, nullptr, 0) == 0;
    Descriptor mount(made ? ::fsmount(context.get(), FSMOUNT_CLOEXEC, harmless) : -1);
    if (!mount)
        throwSystemError("cannot mount " + type);
    return mount;
}

// The plan's paths are real. A link on the way means that something was swapped since, perhaps by another
// run. What has merely gone gives no descriptor.
Descriptor openPlanned(const Descriptor& root, const std::string& path) {
    const open_how how{.flags = O_PATH | O_NOFOLLOW | O_CLOEXEC, .resolve = RESOLVE_NO_SYMLINKS};
    Descriptor file(static_cast<int>(::syscall(SYS_openat2, root.get(), path.c_str() + 1, &how, sizeof how)));
    if (!file && errno != ENOENT)
        throwSystemError("openat2 " + path);
    return file;
}

Descriptor cloneMount(const Descriptor& root, const Mount& mount) {
    const Descriptor source = openPlanned(root, mount.path);
    if (!source)
        return {};
    Descriptor tree(
        ::open_tree(source.get(), "", OPEN_TREE_CLONE | OPEN_TREE_CLOEXEC | AT_EMPTY_PATH | AT_RECURSIVE));
    if (!tree)
        throwSystemError("open_tree " + mount.path);
    // The skeleton's nodes stay writable, so that a write reaches it and is reported.
    mount_attr attributes{.attr_set =
                              harmless | (mount.kind == MountKind::ReadOnly ? MOUNT_ATTR_RDONLY : 0U)};
    if (::mount_setattr(tree.get(), "", AT_EMPTY_PATH | AT_RECURSIVE, &attributes, sizeof attributes) != 0)
        throwSystemError("mount_setattr " + mount.path);
    return tree;
}

void makeMountPoint(const Descriptor& stage, const Mount& mount) {
    const char* path = mount.path.c_str() + 1;
    if ((mount.file == FileKind::Directory ? ::mkdirat(stage.get(), path, S_IRWXU)
                                           : ::mknodat(stage.get(), path, S_IFREG | S_IRUSR, 0)) != 0)
        throwSystemError("cannot make a mount point for " + mount.path);
}

} // namespace

SkeletonMount mountSkeletonPrivately() {
    const std::string user = std::to_string(::geteuid());
    const std::string group = std::to_string(::getegid());
    if (::unshare(CLONE_NEWUSER | CLONE_NEWNS) != 0)
        throwSystemError("cannot create a user namespace");
    writeOwnSetting("setgroups", "deny");
    writeOwnSetting("uid_map", user + ' ' + user + " 1");
    writeOwnSetting("gid_map", group + ' ' + group + " 1");
    if (::mount(nullptr, "/", nullptr, MS_REC | MS_PRIVATE, nullptr) != 0)
        throwSystemError("cannot make the mounts private");
    if (targetKind(std::string(stagePath)) != FileKind::Directory)
        throw Error(std::string(stagePath) + " does not exist");

    // The kernel accepts only a device that was opened in the mount's own user namespace.
    Descriptor device(::open("/dev/fuse", O_RDWR | O_CLOEXEC | O_NONBLOCK));
    if (!device)
        throwSystemError("/dev/fuse");
    Descriptor root = newFileSystem("fuse", {{"source", "grantscope"},
                                             {"fd", std::to_string(device.get())},
                                             {"rootmode", "40000"},
                                             {"user_id", user},
                                             {"group_id", group}});
    return {std::move(device), std::move(root)};
}

void buildStage(const Descriptor& skeletonRoot, const MountPlan& plan) {
    const Descriptor& stage = skeletonRoot;
    const Descriptor host(::open("/", O_PATH | O_CLOEXEC));
    if (::move_mount(stage.get(), "", AT_FDCWD, std::string(stagePath).c_str(),
                     MOVE_MOUNT_F_EMPTY_PATH | MOVE_MOUNT_T_SYMLINKS) != 0)
        throwSystemError("move_mount of the skeleton");

    // The skeleton's nodes must be taken before other mounts cover them, a descriptor each.
    rlimit usual{};
    ::getrlimit(RLIMIT_NOFILE, &usual);
    const rlimit raised{usual.rlim_max, usual.rlim_max};
    ::setrlimit(RLIMIT_NOFILE, &raised);
    std::map<const Mount*, Descriptor> masks;
    for (const Mount& mount : plan.mounts)
        if (mount.kind == MountKind::Mask || mount.kind == MountKind::Split)
            masks.emplace(&mount, cloneMount(stage, mount));

    bool ownTemp = false;
    for (const Mount& mount : plan.mounts) {
        const auto mask = masks.find(&mount);
        const Descriptor tree = mask != masks.end() ? std::move(mask->second)
                                : mount.kind == MountKind::Temporary
                                    ? newFileSystem("tmpfs", {{"mode", "1777"}})
                                    : cloneMount(host, mount);
        if (tree && ownTemp && parentPath(mount.path) == "/tmp")
            makeMountPoint(stage, mount);
        ownTemp = ownTemp || mount.kind == MountKind::Temporary;
        const Descriptor target = openPlanned(stage, mount.path);
        if (tree && target &&
            ::move_mount(tree.get(), "", target.get(), "",
                         MOVE_MOUNT_F_EMPTY_PATH | MOVE_MOUNT_T_EMPTY_PATH) != 0 &&
            errno != ENOENT)
            throwSystemError("move_mount " + mount.path);
        // Something that has gone may stay unmounted only if it is gone from the run too.
        if (!tree && target && mount.kind != MountKind::Writable && fileKind(mount.path) != FileKind::Absent)
            throw Error(mount.path + " changed while the run was being set up; try again");
    }
    ::setrlimit(RLIMIT_NOFILE, &usual);
}

} // namespace grantscope
