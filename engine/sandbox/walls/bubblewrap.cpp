#include "engine/sandbox/walls/bubblewrap.h"

#include "engine/base/error.h"
#include "engine/base/paths.h"

#include <algorithm>
#include <map>

namespace grantscope {

std::vector<std::string> bubblewrapIsolationArguments() {
    return {"--unshare-all", "--unshare-user", "--disable-userns", "--cap-drop", "ALL", "--die-with-parent",
            "--new-session", "--dev", "/dev", "--proc", "/proc",
            // Under root, /proc/sys would otherwise be writable.
            "--remount-ro", "/proc"};
}

std::vector<std::string> bubblewrapMountArguments(const MountPlan& plan) {
    // Sorted by path, a parent comes before what it holds.
    std::map<std::string, std::vector<std::string>> steps;
    std::vector<std::string> sealed{"/"};
    for (const Listing& listing : plan.listings)
        if (listing.path != "/")
            steps[listing.path] = {"--dir", listing.path};
    for (const std::vector<PlannedLink>* links : {&plan.links, &plan.aliases})
        for (const PlannedLink& link : *links)
            steps[link.path] = {"--symlink", link.target, link.path};

    for (const Mount& mount : plan.mounts) {
        const std::string& path = mount.path;
        if (mount.file == FileKind::Link)
            continue; // Bubblewrap would follow it
        if (mount.kind == MountKind::Layered)
            throw Error("Bubblewrap alone cannot lay a private layer over " + path);
        if (mount.kind == MountKind::ReadOnly || mount.kind == MountKind::Writable) {
            steps[path] = {mount.kind == MountKind::Writable ? "--bind" : "--ro-bind", path, path};
        } else if (mount.kind == MountKind::Temporary) {
            steps[path] = {"--perms", "1777", "--tmpfs", path};
        } else if (mount.file != FileKind::Directory) {
            steps[path] = {"--ro-bind", "/dev/null",
                           path}; // opening it fails, as the mount allows no devices
        } else {
            steps[path] = {"--perms", steps.contains(path) ? "0755" : "0000", "--tmpfs", path};
            sealed.push_back(path);
        }
    }

    std::vector<std::string> arguments;
    for (const auto& [path, step] : steps)
        arguments.insert(arguments.end(), step.begin(), step.end());
    // Bubblewrap makes its own mount points later, which it could not do in a sealed root.
    arguments.insert(arguments.end(), {"--dir", "/dev", "--dir", "/proc"});
    for (const std::string& path : sealed)
        arguments.insert(arguments.end(), {"--remount-ro", path});
    return arguments;
}

std::vector<std::string> bubblewrapDeviceArguments(const MountPlan& plan) {
    std::vector<std::string> arguments;
    for (const PlannedLink& device : plan.devices)
        arguments.insert(arguments.end(), {"--dev-bind", device.target, device.path});
    return arguments;
}

} // namespace grantscope
