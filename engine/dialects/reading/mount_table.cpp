#include "engine/dialects/reading/mount_table.h"

#include "engine/base/paths.h"

#include <algorithm>
#include <fmt/format.h>
#include <unistd.h>

namespace grantscope {
namespace {

// The keys that lie strictly beneath a path. `0` is the character after `/`.
template <typename Map>
auto keysBeneath(Map& map, const std::string& path) {
    return std::pair(map.upper_bound(path == "/" ? path : path + '/'),
                     path == "/" ? map.end() : map.lower_bound(path + '0'));
}

template <typename Map>
void eraseBeneath(Map& map, const std::string& path) {
    const auto [first, last] = keysBeneath(map, path);
    map.erase(first, last);
}

} // namespace

ForeignMount ForeignMount::bind(const std::string& hostPath, bool writable, std::optional<RuleId> rule) {
    std::string source = realPath(hostPath);
    const FileKind kind = fileKind(source);
    return {Kind::Bind, rule, writable, std::move(source),
            kind == FileKind::Regular || kind == FileKind::Other};
}

ForeignMount ForeignMount::mask(std::optional<RuleId> rule) {
    return {.kind = Kind::Mask, .rule = rule, .writable = false, .isFile = true};
}

MountTable::MountTable(const Machine& machine) : machine_(machine), mounts_{{"/", {}}} {}

Landing MountTable::at(std::string_view path) const {
    std::string point(path);
    while (!mounts_.contains(point))
        point = parentPath(point);
    const ForeignMount& mount = mounts_.find(point)->second;
    if (!mount.showsHost())
        return {&mount, point};
    std::string hostPath = rebasePath(path, point, mount.source);
    for (const std::string& lower : mount.lowerSources)
        if (std::string below = rebasePath(path, point, lower);
            fileKind(hostPath) == FileKind::Absent && fileKind(below) != FileKind::Absent)
            hostPath = std::move(below);
    return {&mount, point, hostPath};
}

FileKind MountTable::kindAt(const std::string& path) const {
    const Landing landing = at(path);
    if (landing.point == path)
        return landing.mount->isFile ? FileKind::Regular : FileKind::Directory;
    const bool onHost = landing.mount->showsHost();
    const auto& made = onHost ? madeOnHost_ : madeInside_;
    if (const auto found = made.find(onHost ? landing.hostPath : path); found != made.end())
        return found->second.kind;
    return onHost ? fileKind(landing.hostPath) : FileKind::Absent;
}

std::optional<std::string> MountTable::linkAt(const std::string& path) const {
    const Landing landing = at(path);
    if (landing.point == path)
        return std::nullopt;
    if (landing.mount->kind == ForeignMount::Kind::Own) {
        const bool isProcessRoot = baseName(path) == "root" && parentPath(parentPath(path)) == landing.point;
        return isProcessRoot ? std::optional<std::string>("/") : std::nullopt;
    }
    const bool onHost = landing.mount->showsHost();
    const auto& made = onHost ? madeOnHost_ : madeInside_;
    if (const auto found = made.find(onHost ? landing.hostPath : path); found != made.end())
        return found->second.kind == FileKind::Link ? std::optional(found->second.target) : std::nullopt;
    return onHost ? linkTarget(landing.hostPath) : std::nullopt;
}

Resolution MountTable::follow(std::string_view path) const {
    return resolvePath(path, [this](const std::string& step) { return linkAt(step); });
}

std::string MountTable::withParentFollowed(const std::string& destination) const {
    const std::string path = tidyPath(destination);
    return path == "/" || baseName(path) == ".." ? follow(path).path
                                                 : joinPath(follow(parentPath(path)).path, baseName(path));
}

MountTable::Failure MountTable::danglingLinkOnTheWayTo(const std::string& destination) const {
    for (const FollowedLink& link : follow(parentPath(tidyPath(destination))).links)
        if (kindAt(follow(link.location).path) == FileKind::Absent)
            return fmt::format("the link {} leads nowhere inside the sandbox",
                               machine_.abbreviate(link.location));
    return std::nullopt;
}

MountTable::Failure MountTable::make(const std::string& path, const Made& made) {
    const FileKind present = kindAt(path);
    if (present == FileKind::Unknown)
        return std::nullopt;
    if (present != FileKind::Absent) {
        const bool fits = made.kind == FileKind::Link
                              ? linkAt(path) == made.target
                              : (present == FileKind::Directory) == (made.kind == FileKind::Directory);
        return fits ? Failure()
                    : fmt::format("{} is {}", machine_.abbreviate(path),
                                  made.kind == FileKind::Link      ? "there already"
                                  : present == FileKind::Directory ? "a directory"
                                                                   : "not a directory");
    }
    if (Failure failure = make(parentPath(path), {}))
        return failure;
    const Landing landing = at(path);
    // The mounts are judged for an ordinary user, who can add nothing to the host's `/`.
    const std::string parent =
        landing.mount->kind == ForeignMount::Kind::Bind ? parentPath(landing.hostPath) : "";
    const bool closed =
        parent == "/" || (fileKind(parent) == FileKind::Directory && ::access(parent.c_str(), W_OK) != 0);
    if (!landing.mount->writable || closed)
        return fmt::format("Bubblewrap cannot create {} in a read-only directory", machine_.abbreviate(path));
    if (landing.mount->showsHost())
        madeOnHost_[landing.hostPath] = made;
    else
        madeInside_[path] = made;
    return std::nullopt;
}

MountTable::Failure MountTable::mount(const std::string& destination, ForeignMount mount) {
    if (Failure failure = danglingLinkOnTheWayTo(destination))
        return failure;
    const std::string point = withParentFollowed(destination);
    if (kindAt(point) == FileKind::Link)
        return fmt::format("Bubblewrap cannot mount on the link {}", machine_.abbreviate(point));
    Failure failure = make(point, {mount.isFile ? FileKind::Regular : FileKind::Directory});
    eraseBeneath(mounts_, point);
    eraseBeneath(madeInside_, point);
    if (mount.showsHost() && mount.source != point)
        moved_.emplace(mount.source, point);
    for (const std::string& lower : mount.lowerSources)
        moved_.emplace(lower, point);
    mounts_.insert_or_assign(point, std::move(mount));
    return failure;
}

MountTable::Failure MountTable::makeDirectory(const std::string& destination) {
    const Failure failure = danglingLinkOnTheWayTo(destination);
    return failure ? failure : make(withParentFollowed(destination), {});
}

MountTable::Failure MountTable::makeLink(const std::string& destination, const std::string& target) {
    return make(withParentFollowed(destination), {FileKind::Link, target});
}

MountTable::Failure MountTable::remountReadOnly(const std::string& destination) {
    const auto found = mounts_.find(follow(destination).path);
    if (found == mounts_.end())
        return fmt::format("nothing is mounted at {}", machine_.abbreviate(destination));
    found->second.writable = false;
    return std::nullopt;
}

std::vector<std::string> MountTable::namesOf(std::string_view realPath) const {
    std::vector<std::string> names{std::string(realPath)};
    for (const auto& [source, point] : moved_)
        if (isWithin(realPath, source))
            names.push_back(rebasePath(realPath, source, point));
    std::erase_if(names, [&](const std::string& name) { return at(name).hostPath != realPath; });
    return names;
}

bool MountTable::showsHostBeneath(const std::string& path) const {
    const auto [first, last] = keysBeneath(mounts_, path);
    return std::any_of(first, last, [](const auto& entry) { return entry.second.showsHost(); });
}

std::vector<std::string> MountTable::edges() const {
    std::vector<std::string> paths;
    for (const auto& [point, mount] : mounts_) {
        paths.push_back(point);
        if (const Landing around = at(parentPath(point)); point != "/" && around.mount->showsHost())
            paths.push_back(joinPath(around.hostPath, baseName(point)));
    }
    for (const auto& [source, point] : moved_)
        paths.push_back(source);
    return paths;
}

} // namespace grantscope
