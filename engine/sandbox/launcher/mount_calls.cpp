#include "engine/sandbox/launcher/mount_calls.h"

#include "engine/base/error.h"
#include "engine/base/paths.h"

#include <fcntl.h>
#include <linux/openat2.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/syscall.h>

namespace grantscope {
namespace {

// Bubblewrap wants no set-user-id programs and no devices on any mount, and need not remount those that say
// so.
unsigned attributesOf(bool readOnly) {
    return MOUNT_ATTR_NOSUID | MOUNT_ATTR_NODEV | (readOnly ? MOUNT_ATTR_RDONLY : 0U);
}

} // namespace

Descriptor newFileSystem(const std::string& type, const std::map<std::string, std::string>& options,
                         bool readOnly) {
    const Descriptor context(::fsopen(type.c_str(), FSOPEN_CLOEXEC));
    bool made = static_cast<bool>(context);
    for (const auto& [key, value] : options)
        made = made && ::fsconfig(context.get(), value.empty() ? FSCONFIG_SET_FLAG : FSCONFIG_SET_STRING,
                                  key.c_str(), value.empty() ? nullptr : value.c_str(), 0) == 0;
    made = made && ::fsconfig(context.get(), FSCONFIG_CMD_CREATE, nullptr, nullptr, 0) == 0;
    Descriptor mount(made ? ::fsmount(context.get(), FSMOUNT_CLOEXEC, attributesOf(readOnly)) : -1);
    if (!mount)
        throwSystemError("cannot mount " + type);
    return mount;
}

Descriptor tryOpenPlanned(const Descriptor& root, const std::string& path) {
    const open_how how{.flags = O_PATH | O_NOFOLLOW | O_CLOEXEC, .resolve = RESOLVE_NO_SYMLINKS};
    const char* relative = path == "/" ? "." : path.c_str() + 1;
    return Descriptor(static_cast<int>(::syscall(SYS_openat2, root.get(), relative, &how, sizeof how)));
}

Descriptor openPlanned(const Descriptor& root, const std::string& path) {
    Descriptor file = tryOpenPlanned(root, path);
    if (!file && errno != ENOENT)
        throwSystemError("openat2 " + path);
    return file;
}

Descriptor makePlanned(const Descriptor& root, const std::string& path) {
    constexpr int flags = O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC;
    Descriptor directory = openPlanned(root, "/");
    for (const std::string_view component : pathComponents(path)) {
        const std::string name(component);
        Descriptor next(::openat(directory.get(), name.c_str(), flags));
        if (!next && errno == ENOENT &&
            (::mkdirat(directory.get(), name.c_str(), 0755) == 0 || errno == EEXIST))
            next = Descriptor(::openat(directory.get(), name.c_str(), flags));
        if (!next)
            throwSystemError("cannot create " + path);
        directory = std::move(next);
    }
    return directory;
}

Descriptor cloneTree(const Descriptor& root, const std::string& path, bool readOnly) {
    const Descriptor source = openPlanned(root, path);
    if (!source)
        return {};
    Descriptor tree(
        ::open_tree(source.get(), "", OPEN_TREE_CLONE | OPEN_TREE_CLOEXEC | AT_EMPTY_PATH | AT_RECURSIVE));
    if (!tree)
        throwSystemError("open_tree " + path);
    mount_attr attributes{.attr_set = attributesOf(readOnly)};
    if (::mount_setattr(tree.get(), "", AT_EMPTY_PATH | AT_RECURSIVE, &attributes, sizeof attributes) != 0)
        throwSystemError("mount_setattr " + path);
    return tree;
}

void attachTree(const Descriptor& tree, const Descriptor& target, const std::string& path) {
    if (::move_mount(tree.get(), "", target.get(), "", MOVE_MOUNT_F_EMPTY_PATH | MOVE_MOUNT_T_EMPTY_PATH) !=
            0 &&
        errno != ENOENT)
        throwSystemError("move_mount " + path);
}

} // namespace grantscope
