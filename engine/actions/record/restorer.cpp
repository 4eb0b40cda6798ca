#include "engine/actions/record/restorer.h"

#include "engine/base/files.h"
#include "engine/base/paths.h"

#include <array>
#include <fcntl.h>
#include <fmt/format.h>

namespace grantscope {
namespace {

// The plan is a moment old, and an editor may have saved the file since.
void requireUntouched(const UndoStep& step, int directory) {
    struct stat status {};
    const bool exists = ::fstatat(directory, baseName(step.path).c_str(), &status, AT_SYMLINK_NOFOLLOW) == 0;
    const FileState now = exists ? FileState::of(status) : FileState();
    if (now.isDirectory() ? !step.now.isDirectory()
                          : now.inode != step.now.inode || now.modified != step.now.modified)
        throw Error("it has changed since the run");
}

// Only root can give a file away, and for anyone else the file is theirs already.
void giveOwner(int directory, const std::string& name, const FileState& wanted) {
    [[maybe_unused]] const int result =
        ::fchownat(directory, name.c_str(), wanted.owner, wanted.group, AT_SYMLINK_NOFOLLOW);
}

} // namespace

std::string draftNameOf(const std::string& id) {
    return ".grantscope-" + id + ".tmp";
}

std::string asideNameOf(const UndoStep& step, const std::string& id) {
    return fmt::format("{}.from-run-{}", baseName(step.path).substr(0, 200), id);
}

void Restorer::removeDraftIn(const std::string& directory) {
    ::unlinkat(enter(directory).get(), draft_.c_str(), 0);
}

Descriptor Restorer::enter(const std::string& directory) {
    modes_.open(directory, S_IRWXU);
    Descriptor opened = openThroughNoLink(directory, O_PATH | O_DIRECTORY);
    if (!opened)
        throwSystemError("cannot enter its directory");
    return opened;
}

void Restorer::clearAway(UndoStep& step) {
    if (step.wanted.exists() && step.wanted.isDirectory() == step.now.isDirectory())
        return;
    const Descriptor directory = enter(parentPath(step.path));
    requireUntouched(step, directory.get());
    if (step.setsAside)
        setAside(step, directory.get());
    else if (::unlinkat(directory.get(), baseName(step.path).c_str(),
                        step.now.isDirectory() ? AT_REMOVEDIR : 0) != 0)
        throwSystemError("cannot remove it");
    if (step.wanted.exists())
        step.now = {};
}

void Restorer::setAside(const UndoStep& step, int directory) const {
    if (::renameat2(directory, baseName(step.path).c_str(), directory, asideNameOf(step, id_).c_str(),
                    RENAME_NOREPLACE) != 0)
        throwSystemError("cannot set it aside");
}

void Restorer::restore(const UndoStep& step) {
    const FileState& wanted = step.wanted;
    if (wanted.isDirectory() && step.now.isDirectory())
        return modes_.endAs(step.path, wanted.permissions());
    const Descriptor directory = enter(parentPath(step.path));
    const std::string name = baseName(step.path);
    if (wanted.isDirectory()) {
        modes_.endAs(step.path, wanted.permissions());
        if (::mkdirat(directory.get(), name.c_str(), S_IRWXU) != 0)
            throwSystemError("cannot make it");
        return giveOwner(directory.get(), name, wanted);
    }
    try {
        writeDraft(step, directory.get());
        requireUntouched(step, directory.get());
        if (step.setsAside && step.now.exists())
            setAside(step, directory.get());
        if (::renameat(directory.get(), draft_.c_str(), directory.get(), name.c_str()) != 0)
            throwSystemError("cannot replace it");
    } catch (const Error&) {
        ::unlinkat(directory.get(), draft_.c_str(), 0);
        throw;
    }
}

void Restorer::writeDraft(const UndoStep& step, int directory) {
    const FileState& wanted = step.wanted;
    if (wanted.isLink()) {
        if (::symlinkat(wanted.target.c_str(), directory, draft_.c_str()) != 0)
            throwSystemError("cannot make the link");
        return giveOwner(directory, draft_, wanted);
    }
    if (!wanted.isRegular()) {
        if (::mknodat(directory, draft_.c_str(), wanted.mode, 0) != 0)
            throwSystemError("cannot make it");
        giveOwner(directory, draft_, wanted);
        ::fchmodat(directory, draft_.c_str(), wanted.permissions(), AT_SYMLINK_NOFOLLOW);
        return;
    }
    const Descriptor file(
        ::openat(directory, draft_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR));
    if (!file)
        throwSystemError("cannot write it");
    bool isText = true;
    contents_.read(wanted, [&](std::string_view piece) {
        isText = isText && piece.find('\0') == std::string_view::npos;
        if (!writeAll(file.get(), piece))
            throwSystemError("cannot write it");
    });
    giveOwner(directory, draft_, wanted);
    if (::fchmod(file.get(), wanted.permissions()) != 0)
        throwSystemError("cannot set its mode");
    // An edited source must look new, or the next build would keep what it made from the run's version.
    if (isText && step.now.exists() && changes_.repositoryOf(step.path).empty())
        return;
    const auto seconds = std::chrono::floor<std::chrono::seconds>(std::chrono::nanoseconds(wanted.modified));
    const std::array<timespec, 2> times{
        {{0, UTIME_OMIT}, {seconds.count(), wanted.modified - std::chrono::nanoseconds(seconds).count()}}};
    ::futimens(file.get(), times.data());
}

} // namespace grantscope
