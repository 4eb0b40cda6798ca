#include "engine/sandbox/plan/protected_files.h"

#include "engine/base/error.h"
#include "engine/base/paths.h"

#include <fmt/format.h>

#include <chrono>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

namespace grantscope {
namespace {

bool runCouldCreate(const Policy& policy, const Rule& rule) {
    return rule.state == RuleState::Missing &&
           policy.judgeReal(parentPath(rule.real), Access::Write).admitted();
}

bool makePlaceholder(const Rule& rule) {
    const Descriptor directory = openRealDirectory(parentPath(rule.real));
    const std::string name = baseName(rule.real);
    if (!directory)
        return false;
    if (rule.placeholder == Placeholder::Directory)
        return ::mkdirat(directory.get(), name.c_str(), ACCESSPERMS) == 0;
    const Descriptor file(
        ::openat(directory.get(), name.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
    return file && (rule.placeholder != Placeholder::GitConfig ||
                    writeAll(file.get(), "[core]\n\trepositoryformatversion = 0\n"));
}

// Gives the new name. A run may have taken the obvious ones, to keep its file in place.
std::optional<std::string> setAside(const std::string& path) {
    const Descriptor directory = openRealDirectory(parentPath(path));
    const std::string name = baseName(path);
    for (auto stamp = std::chrono::system_clock::to_time_t(std::chrono::system_clock::now()); directory;
         ++stamp) {
        std::string aside = fmt::format("{}.planted-{}", name, stamp);
        if (::faccessat(directory.get(), aside.c_str(), F_OK, AT_SYMLINK_NOFOLLOW) == 0)
            continue;
        if (::renameat(directory.get(), name.c_str(), directory.get(), aside.c_str()) == 0)
            return aside;
        break;
    }
    return std::nullopt;
}

} // namespace

void makePlaceholders(const Policy& policy) {
    for (const Rule& rule : policy.rules()) {
        const bool wanted =
            rule.placeholder != Placeholder::None && rule.placeholder != Placeholder::SetAside;
        if (!wanted || !runCouldCreate(policy, rule) || makePlaceholder(rule) || errno == EEXIST)
            continue;
        // A directory of another's that we cannot write, the run cannot write either. Our own it could open.
        const int cause = errno;
        if (cause != EROFS && isOwnedByUs(parentPath(rule.real))) {
            errno = cause;
            throwSystemError("cannot protect " + rule.real + " by creating it");
        }
    }
}

std::vector<std::string> setAsidePlantedFiles(const Policy& policy) {
    std::vector<std::string> lines;
    for (const Rule& rule : policy.rules()) {
        if (rule.reason != Reason::Protected || rule.source == builtInSource ||
            !runCouldCreate(policy, rule) ||
            (rule.placeholder != Placeholder::None && rule.placeholder != Placeholder::SetAside) ||
            fileKind(rule.real) == FileKind::Absent)
            continue;
        const std::optional<std::string> aside =
            rule.placeholder == Placeholder::SetAside ? setAside(rule.real) : std::nullopt;
        lines.push_back(fmt::format("{} is protected but appeared during the run; {}",
                                    policy.machine().abbreviate(rule.real),
                                    aside ? "it was renamed to " + *aside + ", which Git ignores"
                                          : "inspect it before you use the repository"));
    }
    return lines;
}

} // namespace grantscope
