#include "engine/sandbox/plan/protected_files.h"

#include "engine/base/error.h"
#include "engine/base/paths.h"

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

} // namespace

void makePlaceholders(const Policy& policy) {
    for (const Rule& rule : policy.rules()) {
        const bool wanted =
            rule.placeholder != Placeholder::None && rule.placeholder != Placeholder::Withheld;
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

std::vector<std::string> plantedFileWarnings(const Policy& policy) {
    std::vector<std::string> lines;
    for (const Rule& rule : policy.rules())
        if (rule.reason == Reason::Protected && rule.source != builtInSource &&
            rule.placeholder == Placeholder::None && runCouldCreate(policy, rule) &&
            fileKind(rule.real) != FileKind::Absent)
            lines.push_back(policy.machine().abbreviate(rule.real) +
                            " is protected but appeared during the run; inspect it before you use it");
    return lines;
}

} // namespace grantscope
