#include "engine/policy/files/operator_file.h"

#include "engine/base/error.h"
#include "engine/base/paths.h"
#include "engine/policy/rules/written_places.h"

#include <re2/re2.h>

#include <csignal>
#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <thread>

namespace grantscope {
namespace {

constexpr std::array ownHomes{XdgHome::Config, XdgHome::State, XdgHome::Cache};

// Under sudo, root works in a user's home, and must leave nothing there that the user cannot change.
void giveToOwnerOfParent(const Descriptor& parent, const std::string& name) {
    if (struct stat above{};
        ::geteuid() == 0 && ::fstat(parent.get(), &above) == 0 && above.st_uid != 0 &&
        ::fchownat(parent.get(), name.c_str(), above.st_uid, above.st_gid, AT_SYMLINK_NOFOLLOW) != 0 &&
        errno != EPERM && errno != EINVAL)
        throwSystemError("cannot set the owner of " + name);
}

// Gives the directories that it made, outermost first.
std::vector<std::string> makeRealDirectories(const std::string& realDirectory, mode_t mode) {
    std::vector<std::string> missing;
    for (std::string path = realDirectory; fileKind(path) == FileKind::Absent; path = parentPath(path))
        missing.insert(missing.begin(), path);
    for (const std::string& path : missing) {
        const Descriptor above = openRealDirectory(parentPath(path));
        if (above && ::mkdirat(above.get(), baseName(path).c_str(), mode) == 0)
            giveToOwnerOfParent(above, baseName(path));
        else if (errno != EEXIST) // another of our processes may have been faster
            throwSystemError("cannot create " + path);
    }
    return missing;
}

void makeOwnHomeFor(const Machine& machine, const std::string& file) {
    for (const XdgHome kind : ownHomes) {
        if (!isWithin(file, machine.ownHome(kind)))
            continue;
        createOwnHome(machine, kind);
        makeRealDirectories(realPath(parentPath(file)), ACCESSPERMS);
    }
}

void refusePlantedLinks(const Policy& policy, const Resolution& way) {
    for (const FollowedLink& link : way.links)
        if (policy.runCanPlant(link.location) || mayStemFromARun(policy.machine(), link.location))
            throw Error("will not write through " + link.location + ", a link that a run could have planted");
}

void removeAbandonedDrafts(const std::string& path, const Descriptor& directory) {
    static const RE2 draft(R"(\.grantscope-(\d+)-\d+\.tmp)");
    // Tidying up is no reason to fail a save.
    for (const DirectoryEntry& entry : tryListDirectory(path).value_or(DirectoryEntries()))
        if (pid_t writer = 0;
            RE2::FullMatch(entry.name, draft, &writer) && ::kill(writer, 0) != 0 && errno == ESRCH)
            ::unlinkat(directory.get(), entry.name.c_str(), 0);
}

} // namespace

OperatorFile::OperatorFile(const Policy& policy, const std::string& absolutePath)
    : OperatorFile(policy.machine(), absolutePath, &policy) {}

OperatorFile OperatorFile::inOwnHome(const Machine& machine, const std::string& absolutePath) {
    if (std::ranges::none_of(ownHomes, [&](XdgHome kind) {
            return isWithin(normalPath(absolutePath), machine.ownHome(kind));
        }))
        throw Error("cannot save " + absolutePath + ": it is not in one of Grantscope's own directories");
    return {machine, absolutePath, nullptr};
}

OperatorFile::OperatorFile(const Machine& machine, std::string path, const Policy* policy)
    : path_(std::move(path)), inOwnHome_(policy == nullptr) {
    const Resolution resolution = resolvePath(path_);
    target_ = resolution.path;
    if (policy != nullptr)
        refusePlantedLinks(*policy, resolution);
    const bool namesDescriptor = std::ranges::any_of(resolution.links, [](const FollowedLink& link) {
        return isWithin(link.location, "/proc") && link.last;
    });
    if (namesDescriptor && fileKind(target_) != FileKind::Regular)
        return;
    makeOwnHomeFor(machine, path_);
    directory_ = std::make_shared<const Descriptor>(openRealDirectory(parentPath(target_)));
    if (!*directory_)
        throwSystemError("cannot save " + path_);
}

std::optional<mode_t> OperatorFile::presentMode() const {
    struct stat status {};
    if (directory_ &&
        ::fstatat(directory_->get(), baseName(target_).c_str(), &status, AT_SYMLINK_NOFOLLOW) != 0)
        return std::nullopt;
    if (!S_ISREG(status.st_mode))
        throw Error("cannot save " + path_ + ": not a regular file");
    return status.st_mode & ACCESSPERMS;
}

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

void OperatorFile::replace(std::string_view bytes, std::optional<mode_t> mode) const {
    const bool isNew = !presentMode();
    if (!replaceEntry(directory_->get(), baseName(target_), bytes, mode))
        throwSystemError("cannot save " + path_);
    if (isNew)
        giveToOwnerOfParent(*directory_, baseName(target_));
    ::fsync(directory_->get());
}

void OperatorFile::save(std::string_view bytes, mode_t addedMode) const {
    if (!inOwnHome_)
        requireReplaceable();
    std::optional<mode_t> mode = presentMode();
    if (addedMode != 0)
        mode = mode.value_or(S_IRUSR | S_IWUSR | S_IRGRP | S_IROTH) | addedMode;
    replace(bytes, mode);
}

void OperatorFile::savePrivately(std::string_view bytes) const {
    replace(bytes, S_IRUSR | S_IWUSR);
}

void OperatorFile::remove() const {
    if (presentMode() && ::unlinkat(directory_->get(), baseName(target_).c_str(), 0) != 0)
        throwSystemError("cannot remove " + path_);
}

Descriptor OperatorFile::openAsLog() const {
    // Appending keeps lines whole where the file is also the command's output, as /dev/stderr is.
    constexpr int flags = O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC;
    Descriptor file(directory_
                        ? ::openat(directory_->get(), baseName(target_).c_str(), flags | O_NOFOLLOW, 0666)
                        : ::open(path_.c_str(), flags, 0666));
    if (!file)
        throwSystemError("cannot write to " + path_);
    return file;
}

// The directory is locked, because each save replaces the file. The kernel frees the lock of a killed writer.
Descriptor OperatorFile::lock() const {
    presentMode();
    Descriptor held(::openat(directory_->get(), ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC));
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(20);
    while (!held || ::flock(held.get(), LOCK_EX | LOCK_NB) != 0) {
        if (errno != EWOULDBLOCK)
            throwSystemError("cannot lock " + parentPath(target_));
        if (std::chrono::steady_clock::now() > deadline)
            throw Error("cannot save in " + parentPath(target_) + ": another process keeps it locked");
        std::this_thread::sleep_for(std::chrono::milliseconds(2));
    }
    removeAbandonedDrafts(parentPath(target_), held);
    return held;
}

// They hold policies and the output of runs, so they are closed to other users.
std::string createOwnHome(const Machine& machine, XdgHome kind) {
    std::string home = machine.ownHome(kind);
    makeRealDirectories(realPath(parentPath(home)), ACCESSPERMS);
    makeRealDirectories(realPath(home), S_IRWXU);
    if (kind == XdgHome::State)
        ::chmod(home.c_str(), S_IRWXU);
    return home;
}

std::vector<std::string> createOperatorDirectories(const Policy& policy, const std::string& absolutePath) {
    const Resolution way = resolvePath(absolutePath);
    refusePlantedLinks(policy, way);
    return makeRealDirectories(way.path, ACCESSPERMS);
}

} // namespace grantscope
