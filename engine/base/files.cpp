#include "engine/base/files.h"

#include "engine/base/descriptor.h"
#include "engine/base/error.h"
#include "engine/base/paths.h"
#include "engine/base/resolve.h"
#include "engine/base/tree_walk.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <climits>
#include <dirent.h>
#include <fcntl.h>
#include <filesystem>
#include <linux/openat2.h>
#include <memory>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/xattr.h>

namespace grantscope {
namespace {

FileKind kindOfMode(mode_t mode) {
    if (S_ISDIR(mode))
        return FileKind::Directory;
    if (S_ISLNK(mode))
        return FileKind::Link;
    return S_ISREG(mode) ? FileKind::Regular : FileKind::Other;
}

// Whether the call on `path` that has just failed proves that nothing is there.
bool failedForAbsence(const std::string& path) {
    const bool impossibleName = errno == ENAMETOOLONG && path.size() < PATH_MAX;
    return errno == ENOENT || errno == ENOTDIR || errno == ELOOP || impossibleName;
}

FileKind kindAfterFailure(const std::string& path) {
    return failedForAbsence(path) ? FileKind::Absent : FileKind::Unknown;
}

[[noreturn]] void throwTooLarge(std::string_view name, std::size_t limit) {
    const std::string size =
        limit % mebibyte == 0 ? std::to_string(limit / mebibyte) + " MiB" : std::to_string(limit) + " bytes";
    throw Error(std::string(name) + ": larger than the limit of " + size);
}

// Tools such as Go leave read-only directories, which an ordinary user cannot empty as they are.
void makeRemovable(const std::string& directory) {
    ::chmod(directory.c_str(), S_IRWXU);
    TreeWalk().walk(directory, [](const TreeEntry& entry) {
        if (entry.isDirectory())
            ::chmod(entry.path().c_str(), S_IRWXU);
        return true;
    });
}

// Gives a new file the owner, group and access control list of the entry that it replaces. Without that list,
// its mask would become the rights of the whole group.
bool takeOverOwnership(int file, int directory, const std::string& name, const struct stat& old) {
    struct stat made {};
    if (::fstat(file, &made) != 0 || ((made.st_uid != old.st_uid || made.st_gid != old.st_gid) &&
                                      ::fchown(file, old.st_uid, old.st_gid) != 0))
        return false;
    constexpr const char* attribute = "system.posix_acl_access";
    const std::string path = "/proc/self/fd/" + std::to_string(directory) + '/' + name;
    std::vector<char> list(XATTR_SIZE_MAX);
    const ssize_t size = ::lgetxattr(path.c_str(), attribute, list.data(), list.size());
    return size <= 0 || ::fsetxattr(file, attribute, list.data(), static_cast<std::size_t>(size), 0) == 0;
}

} // namespace

FileKind fileKind(const std::string& path) {
    struct stat status {};
    return ::lstat(path.c_str(), &status) == 0 ? kindOfMode(status.st_mode) : kindAfterFailure(path);
}

FileKind targetKind(const std::string& path) {
    struct stat status {};
    return ::stat(path.c_str(), &status) == 0 ? kindOfMode(status.st_mode) : kindAfterFailure(path);
}

bool isOwnedByUs(const std::string& path) {
    struct stat status {};
    if (::lstat(path.c_str(), &status) != 0 || status.st_uid != ::geteuid())
        return false;
    // In a user namespace every other owner looks like `nobody`, who we may be too. A true owner can read.
    return S_ISLNK(status.st_mode) || (status.st_mode & S_IRUSR) == 0 || ::access(path.c_str(), R_OK) == 0;
}

Descriptor openRealDirectory(const std::string& path) {
    const open_how how{.flags = O_RDONLY | O_DIRECTORY | O_CLOEXEC, .resolve = RESOLVE_NO_SYMLINKS};
    return Descriptor(static_cast<int>(::syscall(SYS_openat2, AT_FDCWD, path.c_str(), &how, sizeof how)));
}

std::optional<std::string> linkTarget(const std::string& path) {
    std::array<char, PATH_MAX> buffer;
    const ssize_t size = ::readlink(path.c_str(), buffer.data(), buffer.size());
    if (size < 0)
        return std::nullopt;
    return std::string(buffer.data(), static_cast<std::size_t>(size));
}

std::optional<DirectoryEntries> tryListDirectory(const std::string& path) {
    DirectoryEntries entries;
    DIR* const directory = ::opendir(path.c_str());
    if (directory == nullptr)
        return failedForAbsence(path) ? std::optional(entries) : std::nullopt;
    for (const dirent* entry = nullptr; errno = 0, (entry = ::readdir(directory)) != nullptr;) {
        const std::string_view name = entry->d_name;
        if (name == "." || name == "..")
            continue;
        entries.push_back({std::string(name), entry->d_type == DT_UNKNOWN
                                                  ? fileKind(joinPath(path, name))
                                                  : kindOfMode(DTTOIF(entry->d_type))});
    }
    const int failure = errno;
    ::closedir(directory);
    errno = failure;
    if (failure != 0)
        return std::nullopt;
    std::ranges::sort(entries, {}, &DirectoryEntry::name);
    return entries;
}

DirectoryEntries listDirectory(const std::string& path) {
    std::optional<DirectoryEntries> entries = tryListDirectory(path);
    if (!entries)
        throwSystemError("cannot list " + path);
    return std::move(*entries);
}

std::vector<std::string> listNamesEndingIn(const std::string& directory, std::string_view suffix) {
    std::vector<std::string> names;
    for (const DirectoryEntry& entry : listDirectory(directory))
        if (entry.name.ends_with(suffix))
            names.push_back(entry.name.substr(0, entry.name.size() - suffix.size()));
    return names;
}

std::vector<std::string> namesToOffer(const std::string& directory, std::string_view suffix) {
    try {
        return listNamesEndingIn(directory, suffix);
    } catch (const Error&) {
        return {};
    }
}

std::string readAll(int descriptor, std::size_t limit, std::string_view name) {
    std::string bytes;
    struct stat status {};
    if (::fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode)) {
        if (static_cast<std::size_t>(status.st_size) > limit)
            throwTooLarge(name, limit);
        bytes.reserve(static_cast<std::size_t>(status.st_size));
    }
    std::array<char, 65536> buffer;
    while (const ssize_t size = TEMP_FAILURE_RETRY(::read(descriptor, buffer.data(), buffer.size()))) {
        if (size < 0)
            throwSystemError(name);
        bytes.append(buffer.data(), static_cast<std::size_t>(size));
        if (bytes.size() > limit)
            throwTooLarge(name, limit);
    }
    return bytes;
}

std::string readFile(const std::string& path, std::size_t limit) {
    // Opening without blocking keeps a named pipe with no writer from hanging us.
    const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
    if (!file || ::fcntl(file.get(), F_SETFL, 0) != 0)
        throwSystemError(path);
    return readAll(file.get(), limit, path);
}

std::optional<std::string> readRegularFile(const std::string& path, std::size_t limit) {
    if (targetKind(path) != FileKind::Regular)
        return std::nullopt;
    try {
        return readFile(path, limit);
    } catch (const Error&) {
        return std::nullopt;
    }
}

bool writeAll(int descriptor, std::string_view bytes) {
    while (!bytes.empty()) {
        const ssize_t size = TEMP_FAILURE_RETRY(::write(descriptor, bytes.data(), bytes.size()));
        if (size < 0)
            return false;
        bytes.remove_prefix(static_cast<std::size_t>(size));
    }
    return true;
}

bool replaceEntry(int directory, const std::string& name, std::string_view bytes,
                  std::optional<mode_t> mode) {
    static std::atomic<unsigned> saves = 0;
    const std::string draft =
        ".grantscope-" + std::to_string(::getpid()) + '-' + std::to_string(++saves) + ".tmp";
    struct stat old {};
    const bool replaces = ::fstatat(directory, name.c_str(), &old, AT_SYMLINK_NOFOLLOW) == 0;

    // A file with no name leaves nothing behind if we are killed while writing. Some file systems have none.
    Descriptor file(::openat(directory, ".", O_WRONLY | O_TMPFILE | O_CLOEXEC, 0666));
    const bool nameless = static_cast<bool>(file);
    if (!nameless)
        file = Descriptor(::openat(directory, draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
    const auto linkAs = [&](const std::string& link) {
        const std::string self = "/proc/self/fd/" + std::to_string(file.get());
        return ::linkat(AT_FDCWD, self.c_str(), directory, link.c_str(), AT_SYMLINK_FOLLOW) == 0;
    };
    const bool written =
        file && (!replaces || !S_ISREG(old.st_mode) || takeOverOwnership(file.get(), directory, name, old)) &&
        (!mode || ::fchmod(file.get(), *mode) == 0) && writeAll(file.get(), bytes) &&
        ::fsync(file.get()) == 0;
    if (written && nameless && !replaces && linkAs(name))
        return true;
    if (written && (!nameless || linkAs(draft)) &&
        ::renameat(directory, draft.c_str(), directory, name.c_str()) == 0)
        return true;
    const int cause = errno;
    ::unlinkat(directory, draft.c_str(), 0);
    errno = cause;
    return false;
}

void createDirectories(const std::string& path) {
    std::error_code failure;
    std::filesystem::create_directories(path, failure);
    if (failure)
        throw Error("cannot create " + path + ": " + failure.message());
}

ScratchDirectory::ScratchDirectory(std::string_view prefix)
    : ScratchDirectory(std::filesystem::absolute(std::filesystem::temp_directory_path()).string(), prefix) {}

ScratchDirectory::ScratchDirectory(const std::string& parent, std::string_view prefix) {
    std::string pattern = joinPath(parent, std::string(prefix) + "-XXXXXX");
    if (::mkdtemp(pattern.data()) == nullptr)
        throwSystemError("cannot create " + pattern);
    path_ = realPath(pattern);
}

std::string ScratchDirectory::write(std::string_view name, std::string_view bytes) const {
    std::string file = joinPath(path_, name);
    createDirectories(parentPath(file));
    const Descriptor opened(
        ::open(file.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0666));
    if (!opened || !writeAll(opened.get(), bytes))
        throwSystemError("cannot write " + file);
    return file;
}

ScratchDirectory::~ScratchDirectory() {
    removeTree(path_);
}

void removeTree(const std::string& directory) {
    if (fileKind(directory) == FileKind::Directory)
        makeRemovable(directory);
    std::error_code ignored;
    std::filesystem::remove_all(directory, ignored);
}

} // namespace grantscope
