#include "engine/sandbox/held/hard_links.h"

#include "engine/base/error.h"
#include "engine/sandbox/held/held_store.h"

#include <algorithm>
#include <array>
#include <fcntl.h>
#include <linux/fs.h>
#include <sys/ioctl.h>
#include <sys/sendfile.h>

namespace grantscope {
namespace {

struct SharedFile {
    struct stat status {};
    std::set<std::string> names; ///< in the workspace
};

class SharedFileCensus {
public:
    explicit SharedFileCensus(const std::function<bool(const std::string&)>& isWritable)
        : isWritable_(isWritable) {}

    void look(const std::string& directory, bool deeply) {
        TreeWalk().walk(directory, [&](const TreeEntry& entry) {
            struct stat status {};
            if (entry.kind == FileKind::Regular && ::lstat(entry.path().c_str(), &status) == 0 &&
                status.st_nlink > 1) {
                SharedFile& file = files_[{status.st_dev, status.st_ino}];
                file.status = status;
                file.names.insert(entry.path());
            }
            return deeply;
        });
    }

    /// Those that a run could change, and of which some name has not been seen.
    std::vector<SharedFile> unaccounted() const {
        const auto couldChange = [this](const SharedFile& file) {
            return (file.status.st_uid == ::geteuid() || ::access(file.names.begin()->c_str(), W_OK) == 0) &&
                   std::ranges::any_of(file.names, isWritable_);
        };
        std::vector<SharedFile> found;
        for (const auto& [number, file] : files_)
            if (file.names.size() < file.status.st_nlink && couldChange(file))
                found.push_back(file);
        return found;
    }

private:
    const std::function<bool(const std::string&)>& isWritable_;
    std::map<std::pair<dev_t, ino_t>, SharedFile> files_;
};

bool copyContent(const Descriptor& from, const Descriptor& to) {
    if (::ioctl(to.get(), FICLONE, from.get()) == 0)
        return true;
    ssize_t sent = 0;
    while ((sent = ::sendfile(to.get(), from.get(), nullptr, 64 * mebibyte)) > 0) {
    }
    return sent == 0;
}

// The names in the workspace stay links of each other, and the times stay, so that nothing is rebuilt.
void giveOwnCopy(const SharedFile& file, const std::function<bool(const std::string&)>& isWritable) {
    const std::string draft = ".grantscope-" + std::to_string(::getpid()) + ".copy";
    Descriptor copy;
    for (const std::string& path : file.names) {
        if (!isWritable(path))
            continue;
        OpenedDirectories opened;
        opened.open(parentPath(path), parentPath(path));
        const Descriptor directory = openRealDirectory(parentPath(path));
        const std::string name = baseName(path);
        bool made = false;
        if (copy) {
            made = ::linkat(AT_FDCWD, ("/proc/self/fd/" + std::to_string(copy.get())).c_str(),
                            directory.get(), draft.c_str(), AT_SYMLINK_FOLLOW) == 0;
        } else {
            const Descriptor original(
                ::openat(directory.get(), name.c_str(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC));
            if (!original && errno == ENOENT)
                continue;
            if (original)
                copy = Descriptor(::openat(directory.get(), draft.c_str(),
                                           O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR));
            const std::array times{file.status.st_atim, file.status.st_mtim};
            if (copy)
                std::ignore = ::fchown(copy.get(), file.status.st_uid, file.status.st_gid);
            made = copy && copyContent(original, copy) &&
                   ::fchmod(copy.get(), file.status.st_mode & ACCESSPERMS) == 0 &&
                   ::futimens(copy.get(), times.data()) == 0;
        }
        if (made && ::renameat(directory.get(), draft.c_str(), directory.get(), name.c_str()) == 0)
            continue;
        const int cause = errno;
        ::unlinkat(directory.get(), draft.c_str(), 0);
        errno = cause;
        throwSystemError(path + " has a hard link outside the workspace, which a run must not change, and it "
                                "cannot be given a copy of its own");
    }
}

} // namespace

void copySharedFiles(const std::string& workspace, const WatchFindings& found, const std::string& stampFile,
                     const std::function<bool(const std::string&)>& isWritable) {
    timespec began{};
    ::clock_gettime(CLOCK_REALTIME_COARSE, &began);
    struct stat stamp {};
    ::stat(stampFile.c_str(), &stamp);
    bool anyChanged = false;
    const auto hasChanged = [&](const std::string& directory) {
        struct stat status {};
        const bool changed = ::lstat(directory.c_str(), &status) == 0 &&
                             std::tie(status.st_ctim.tv_sec, status.st_ctim.tv_nsec) >=
                                 std::tie(stamp.st_mtim.tv_sec, stamp.st_mtim.tv_nsec);
        anyChanged = anyChanged || changed;
        return changed;
    };
    SharedFileCensus census(isWritable);
    // The top always, which shows a `cp -al` of the whole workspace.
    for (const std::string& directory : found.searched)
        if (isWithin(directory, workspace) && (hasChanged(directory) || directory == workspace))
            census.look(directory, false);
    for (const std::string& directory : found.unsearched)
        if (isWithin(directory, workspace) && baseName(directory) != ".grantscope-cache" &&
            (hasChanged(directory) || hasChanged(directory + "/.pnpm")))
            census.look(directory, true);
    if (!census.unaccounted().empty())
        census.look(workspace, true);
    const std::vector<SharedFile> shared = census.unaccounted();
    for (const SharedFile& file : shared)
        giveOwnCopy(file, isWritable);

    if (!anyChanged || !makePrivateDirectory(parentPath(stampFile)))
        return;
    const Descriptor file(::open(stampFile.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR));
    const std::array times{began, began};
    ::futimens(file.get(), times.data());
}

} // namespace grantscope
