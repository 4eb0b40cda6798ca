#include "engine/sandbox/held/file_image.h"

#include "engine/base/paths.h"

#include <fcntl.h>
#include <linux/openat2.h>
#include <sys/syscall.h>

namespace grantscope {
namespace {

Descriptor openWithoutLinks(const std::string& path, int flags) {
    const open_how how{.flags = static_cast<unsigned>(flags | O_NOFOLLOW | O_CLOEXEC),
                       .resolve = RESOLVE_NO_SYMLINKS};
    return Descriptor(static_cast<int>(::syscall(SYS_openat2, AT_FDCWD, path.c_str(), &how, sizeof how)));
}

Descriptor makeWithoutLinks(const std::string& directory) {
    if (Descriptor found = openWithoutLinks(directory, O_PATH | O_DIRECTORY); found || errno != ENOENT)
        return found;
    const Descriptor parent = makeWithoutLinks(parentPath(directory));
    if (!parent ||
        (::mkdirat(parent.get(), baseName(directory).c_str(), ACCESSPERMS) != 0 && errno != EEXIST))
        return {};
    return openWithoutLinks(directory, O_PATH | O_DIRECTORY);
}

void setModeOf(const Descriptor& file, mode_t mode) {
    ::chmod(("/proc/self/fd/" + std::to_string(file.get())).c_str(), mode & ALLPERMS);
}

} // namespace

FileImage imageOf(const std::string& path, std::size_t sizeLimit) {
    const Descriptor found = openWithoutLinks(path, O_PATH);
    struct stat status {};
    if (!found || ::fstat(found.get(), &status) != 0 || S_ISDIR(status.st_mode))
        return {};
    FileImage image{.mode = status.st_mode & (S_IFMT | ACCESSPERMS), .whole = false};
    for (const auto number :
         {static_cast<long long>(status.st_ino), static_cast<long long>(status.st_size),
          static_cast<long long>(status.st_ctim.tv_sec), static_cast<long long>(status.st_ctim.tv_nsec)})
        image.stamp.append(std::to_string(number)).append(" ");
    std::optional<std::string> content;
    if (image.isLink())
        content = linkTarget(path);
    else if (image.isRegular())
        content = readRegularFile("/proc/self/fd/" + std::to_string(found.get()), sizeLimit);
    image.whole = content.has_value();
    image.content = std::move(content).value_or("");
    return image;
}

bool putImage(const std::string& path, const FileImage& image) {
    const std::string name = baseName(path);
    if (!image.exists()) {
        const Descriptor directory = openWithoutLinks(parentPath(path), O_PATH | O_DIRECTORY);
        return (directory && ::unlinkat(directory.get(), name.c_str(), 0) == 0) || errno == ENOENT;
    }
    const Descriptor directory = makeWithoutLinks(parentPath(path));
    if (!directory)
        return false;
    ::unlinkat(directory.get(), name.c_str(), AT_REMOVEDIR);
    if (image.isLink()) {
        ::unlinkat(directory.get(), name.c_str(), 0);
        return ::symlinkat(image.content.c_str(), directory.get(), name.c_str()) == 0;
    }
    struct stat owner {};
    const bool hasOwner = ::fstatat(directory.get(), name.c_str(), &owner, AT_SYMLINK_NOFOLLOW) == 0 ||
                          ::fstat(directory.get(), &owner) == 0;
    if (!replaceEntry(directory.get(), name, image.content, image.mode & ACCESSPERMS))
        return false;
    // Only root can give a file away, and only root would otherwise take it from its owner.
    if (hasOwner && owner.st_uid != ::geteuid())
        std::ignore =
            ::fchownat(directory.get(), name.c_str(), owner.st_uid, owner.st_gid, AT_SYMLINK_NOFOLLOW);
    return true;
}

void removeEmptyParents(const std::string& path, const std::string& top) {
    for (std::string directory = parentPath(path); directory != top && isWithin(directory, top);
         directory = parentPath(directory)) {
        const Descriptor parent = openWithoutLinks(parentPath(directory), O_PATH | O_DIRECTORY);
        if (::unlinkat(parent.get(), baseName(directory).c_str(), AT_REMOVEDIR) != 0)
            return;
    }
}

std::string directoryIdentity(const std::string& directory) {
    const Descriptor found = openWithoutLinks(directory, O_PATH | O_DIRECTORY);
    struct statx status {};
    if (!found || ::statx(found.get(), "", AT_EMPTY_PATH, STATX_INO | STATX_BTIME, &status) != 0)
        return {};
    return std::to_string(status.stx_ino) + ' ' + std::to_string(status.stx_btime.tv_sec) + ' ' +
           std::to_string(status.stx_btime.tv_nsec);
}

OpenedDirectories::~OpenedDirectories() {
    for (; !modes_.empty(); modes_.pop_back())
        setModeOf(openWithoutLinks(modes_.back().first, O_PATH | O_DIRECTORY), modes_.back().second);
}

void OpenedDirectories::open(const std::string& top, const std::string& directory) {
    if (!isWithin(directory, top))
        return;
    if (directory != top)
        open(top, parentPath(directory));
    const Descriptor found = openWithoutLinks(directory, O_PATH | O_DIRECTORY);
    struct stat status {};
    if (!found || ::fstat(found.get(), &status) != 0 || status.st_uid != ::geteuid() ||
        (status.st_mode & S_IRWXU) == S_IRWXU)
        return;
    modes_.emplace_back(directory, status.st_mode);
    setModeOf(found, status.st_mode | S_IRWXU);
}

} // namespace grantscope
