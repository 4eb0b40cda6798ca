#include "engine/actions/record/opened_modes.h"

#include "engine/base/error.h"
#include "engine/base/files.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <linux/openat2.h>
#include <sstream>
#include <sys/stat.h>
#include <sys/syscall.h>

namespace grantscope {
namespace {

/// A path, held so that nothing can be swapped in between looking at it and changing its mode.
struct HeldPath {
    explicit HeldPath(const std::string& path) : file(openThroughNoLink(path, O_PATH)) {
        found = file && ::fstat(file.get(), &status) == 0 && !S_ISLNK(status.st_mode);
    }
    bool setMode(mode_t mode) const {
        return ::chmod(fmt::format("/proc/self/fd/{}", file.get()).c_str(), mode & ALLPERMS) == 0;
    }

    Descriptor file;
    struct stat status {};
    bool found = false;
};

} // namespace

Descriptor openThroughNoLink(const std::string& path, int flags) {
    const open_how how{.flags = static_cast<unsigned>(flags | O_CLOEXEC | O_NOFOLLOW),
                       .resolve = RESOLVE_NO_SYMLINKS};
    return Descriptor(static_cast<int>(::syscall(SYS_openat2, AT_FDCWD, path.c_str(), &how, sizeof how)));
}

OpenedModes::OpenedModes(std::string journal) : journalPath_(std::move(journal)) {
    const std::optional<std::string> left = readRegularFile(journalPath_, 1024 * mebibyte);
    if (!left)
        return;
    std::istringstream lines(left->substr(0, left->rfind('\0') + 1));
    std::string path;
    for (Opened each; lines >> each.meanwhile >> each.final >> each.inode && std::getline(lines, path, '\0');)
        opened_[path] = each;
    putBack();
    ::unlink(journalPath_.c_str());
}

bool OpenedModes::note(const std::string& path, const Opened& opened) {
    if (!journal_)
        journal_ = Descriptor(
            ::open(journalPath_.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, S_IRUSR | S_IWUSR));
    opened_[path] = opened;
    return journal_ && writeAll(journal_.get(), fmt::format(" {} {} {}{}{}", opened.meanwhile, opened.final,
                                                            opened.inode, path, '\0'));
}

void OpenedModes::open(const std::string& path, mode_t permissions) {
    const HeldPath held(path);
    const mode_t mode = held.status.st_mode;
    if (!held.found || (mode & permissions) == permissions || held.status.st_uid != ::geteuid())
        return;
    const auto known = opened_.find(path);
    const bool again = known != opened_.end() && known->second.meanwhile == mode;
    // All at once, since a kill between two steps would leave a mode that the journal's last word lacks.
    const mode_t meanwhile = mode | (S_ISDIR(mode) ? S_IRWXU : permissions);
    if (note(path, {meanwhile, again ? known->second.final : mode, S_ISDIR(mode) ? 0 : held.status.st_ino}))
        held.setMode(meanwhile);
}

void OpenedModes::endAs(const std::string& directory, mode_t permissions) {
    const HeldPath held(directory);
    const bool exists = held.found && S_ISDIR(held.status.st_mode);
    const mode_t meanwhile = (exists ? held.status.st_mode : S_IFDIR) | S_IRWXU;
    if (!note(directory, {meanwhile, permissions, 0}) || (exists && !held.setMode(meanwhile)))
        throwSystemError("cannot set its mode");
}

void OpenedModes::putBack() {
    for (const auto& [path, each] : opened_) {
        const HeldPath held(path);
        if (held.found && ((held.status.st_mode ^ each.meanwhile) & (S_IFMT | ACCESSPERMS)) == 0 &&
            (each.inode == 0 || each.inode == held.status.st_ino))
            held.setMode(each.final);
    }
    opened_.clear();
    if (journal_)
        ::unlink(journalPath_.c_str());
    journal_.close();
}

} // namespace grantscope
