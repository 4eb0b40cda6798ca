#include "engine/base/error.h"
#include "engine/base/paths.h"
#include "engine/policy/files/operator_file.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>

namespace grantscope {

void OperatorFile::requireReplaceable() const {
    const std::string name = baseName(target_);
    struct stat status {};
    if (!presentMode() || ::fstatat(directory_->get(), name.c_str(), &status, AT_SYMLINK_NOFOLLOW) != 0)
        return;
    const auto refuse = [this](const std::string& cause) {
        throw Error("cannot save " + path_ + ": " + cause);
    };
    if ((status.st_mode & S_IWUSR) == 0)
        refuse(fmt::format("it is read-only (mode {:04o}); make it writable with chmod u+w",
                           status.st_mode & ACCESSPERMS));
    if (status.st_nlink > 1)
        refuse(fmt::format(
            "it has {} hard links, and the others would keep the old text; make them symbolic links",
            status.st_nlink));
    if (::geteuid() != 0 && status.st_uid != ::geteuid())
        refuse("it belongs to another user, who would lose it");
    if (::geteuid() != 0 && status.st_gid != ::getegid() && ::group_member(status.st_gid) == 0)
        refuse("it belongs to a group that you are not in, which would lose it");
}

void OperatorFile::savePrivately(std::string_view bytes) const {
    replace(baseName(target_), bytes, S_IRUSR | S_IWUSR);
}

void OperatorFile::remove() const {
    if (presentMode() && ::unlinkat(directory_->get(), baseName(target_).c_str(), 0) != 0)
        throwSystemError("cannot remove " + path_);
}

} // namespace grantscope
