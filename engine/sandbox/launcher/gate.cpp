#include "engine/sandbox/launcher/gate.h"

#include "engine/base/paths.h"
#include "engine/sandbox/held/git_files.h"

#include <array>
#include <cstdlib>
#include <dirent.h>
#include <fcntl.h>
#include <linux/capability.h>
#include <sys/resource.h>
#include <sys/syscall.h>

namespace grantscope {
namespace {

// In its user namespace the launcher may ignore the modes of our files, and a run may not.
void useCapabilities(bool used) {
    __user_cap_header_struct header{_LINUX_CAPABILITY_VERSION_3, 0};
    std::array<__user_cap_data_struct, 2> sets{};
    ::syscall(SYS_capget, &header, sets.data());
    for (__user_cap_data_struct& set : sets)
        set.effective = used ? set.permitted : 0;
    ::syscall(SYS_capset, &header, sets.data());
}

// The kernel refuses writes to a node whose owner has no number in our user namespace.
bool describeAsOurs(int file, struct stat& status) {
    const bool found = ::fstat(file, &status) == 0;
    status.st_uid = ::geteuid();
    status.st_gid = ::getegid();
    return found;
}

int flagsToPassOn(int flags) {
    return (flags & (O_ACCMODE | O_APPEND | O_TRUNC | O_SYNC)) | O_CLOEXEC | O_NONBLOCK;
}

} // namespace

Gate::Gate(Descriptor device, const protocol::Launch& order, const LauncherChannel& supervisor,
           DivertedChanges& diverted)
    : roots_(order.gate.roots), diverted_(diverted), rules_(order.gate),
      reporter_(order.reportsAttempts ? &supervisor : nullptr),
      earlierUmask_(::umask(0)), // the kernel has applied the caller's
      server_(std::move(device), operations(), this) {
    nodes_[FUSE_ROOT_ID].file = Descriptor(::open("/", O_PATH | O_CLOEXEC));
    rlimit files{}; // each node takes one
    ::getrlimit(RLIMIT_NOFILE, &files);
    files.rlim_cur = files.rlim_max;
    ::setrlimit(RLIMIT_NOFILE, &files);
}

Gate::~Gate() {
    ::umask(earlierUmask_);
}

bool Gate::serveOne() {
    useCapabilities(false);
    const bool lives = server_.serveOne();
    useCapabilities(true);
    return lives;
}

Gate& Gate::of(fuse_req_t request) {
    return *static_cast<Gate*>(fuse_req_userdata(request));
}

std::string Gate::openablePath(fuse_ino_t node) const {
    return "/proc/self/fd/" + std::to_string(descriptorOf(node));
}

std::string Gate::pathOf(fuse_ino_t node, const char* name) const {
    constexpr std::string_view removed = " (deleted)";
    std::string path = linkTarget(openablePath(node)).value_or("/");
    if (path.ends_with(removed))
        path.resize(path.size() - removed.size());
    return joinPath(path, name);
}

bool Gate::admits(fuse_req_t request, bool allowed, Operation operation, const std::string& path) {
    if (allowed)
        return true;
    useCapabilities(true); // to read the caller's name
    reporter_.report(fuse_req_ctx(request)->pid, operation, EACCES, path);
    fuse_reply_err(request, EACCES);
    return false;
}

bool Gate::admitsUse(fuse_req_t request, Operation operation, fuse_ino_t node) {
    const std::string path = pathOf(node);
    const bool writes = operation == Operation::Write || operation == Operation::TestWrite;
    // A node that stands for a closed name may hold a file that has been moved away from it since.
    const bool standsForClosed = nodes_.at(node).key.starts_with('/');
    return admits(request, !standsForClosed && (writes ? rules_.mayWrite(path) : rules_.mayRead(path)),
                  operation, standsForClosed ? nodes_.at(node).key : path);
}

bool Gate::admitsEntry(fuse_req_t request, Operation operation, fuse_ino_t parent, const char* name) {
    const std::string path = pathOf(parent, name);
    return admits(request, !nodes_.at(parent).key.starts_with('/') && rules_.mayChangeEntry(path), operation,
                  path);
}

// Installers such as husky's set `core.hooksPath`, and need not see it afterwards. Any other setting is
// refused, since a tool that goes on without it would fail in a more puzzling way.
bool Gate::divertsHooksPath(const std::string& from, const std::string& to) {
    if (baseName(to) != "config" || from != to + ".lock" || !rules_.mayRead(to) || rules_.mayWrite(to) ||
        !rules_.mayWrite(from) || !rules_.mayChangeEntry(from))
        return false;
    HeldChange change{to, "Git", imageOf(to, mebibyte), imageOf(from, mebibyte)};
    const auto isText = [](const FileImage& image) { return image.isRegular() && image.whole; };
    if (!isText(change.before) || !isText(change.after) ||
        !differOnlyInHooksPath(change.before.content, change.after.content) || !putImage(from, {}))
        return false;
    change.after.mode = change.before.mode;
    diverted_.insert_or_assign(to, std::move(change));
    return true;
}

int Gate::findEntry(fuse_ino_t parent, const char* name, fuse_entry_param& entry) {
    const bool isRoot = parent == FUSE_ROOT_ID;
    // The mounter must pass through a directory that an earlier run has closed. A run could open it anyway.
    useCapabilities(true);
    Descriptor file = isRoot
                          ? openRealDirectory(roots_.at(std::strtoul(name, nullptr, 10)))
                          : Descriptor(::openat(descriptorOf(parent), name, O_PATH | O_NOFOLLOW | O_CLOEXEC));
    if (!file || !describeAsOurs(file.get(), entry.attr))
        return errno;
    const std::string path = isRoot ? "/" : pathOf(parent, name);
    // A closed name keeps its number when its file is replaced. With a new one, a mount on it would come off.
    const std::string key = rules_.isClosedByName(path)
                                ? path
                                : std::to_string(entry.attr.st_dev) + ' ' + std::to_string(entry.attr.st_ino);
    const auto [number, added] = numbers_.emplace(key, lastNumber_ + 1);
    lastNumber_ += added ? 1 : 0;
    Node& node = nodes_[entry.ino = number->second];
    if (added)
        node = {std::move(file), key};
    else // under the same number, which a waiting lock has; the file may be reached by another name now
        ::dup3(file.get(), node.file.get(), O_CLOEXEC);
    ++node.lookups;
    // Nothing else is cached, since programs outside the run work on the same files.
    const bool isMountPoint =
        isRoot || (S_ISDIR(entry.attr.st_mode) && (path.ends_with("/objects") || path.ends_with("/refs")));
    entry.entry_timeout = isMountPoint ? 1 : 0;
    return 0;
}

void Gate::answerEntry(fuse_req_t request, fuse_ino_t parent, const char* name) {
    fuse_entry_param entry{};
    const int error = findEntry(parent, name, entry);
    error != 0 ? fuse_reply_err(request, error) : fuse_reply_entry(request, &entry);
}

void Gate::answerMade(fuse_req_t request, int result, fuse_ino_t parent, const char* name) {
    if (result != 0) {
        fuse_reply_err(request, errno);
        return;
    }
    rules_.noteMadeByRun(pathOf(parent, name));
    answerEntry(request, parent, name);
}

void Gate::forget(fuse_ino_t node, std::uint64_t lookups) {
    const auto found = nodes_.find(node);
    if (node == FUSE_ROOT_ID || found == nodes_.end() || (found->second.lookups -= lookups) > 0)
        return;
    numbers_.erase(found->second.key);
    nodes_.erase(found);
}

void Gate::answerAttributes(fuse_req_t request, fuse_ino_t node) {
    struct stat status {};
    describeAsOurs(descriptorOf(node), status) ? fuse_reply_attr(request, &status, 0)
                                               : fuse_reply_err(request, errno);
}

void Gate::setAttributes(fuse_req_t request, fuse_ino_t node, const struct stat& wanted, int which,
                         const fuse_file_info* file) {
    if (!admitsUse(request, Operation::Write, node) ||
        !admits(request, (which & FUSE_SET_ATTR_MODE) == 0 || rules_.mayChangeMode(pathOf(node)),
                Operation::Write, pathOf(node)))
        return;
    const std::string path = openablePath(node);
    const auto has = [which](int bit) { return (which & bit) != 0; };
    const auto timeFor = [&has](int given, int now, timespec time) {
        return has(now) ? timespec{0, UTIME_NOW} : has(given) ? time : timespec{0, UTIME_OMIT};
    };
    const std::array times{timeFor(FUSE_SET_ATTR_ATIME, FUSE_SET_ATTR_ATIME_NOW, wanted.st_atim),
                           timeFor(FUSE_SET_ATTR_MTIME, FUSE_SET_ATTR_MTIME_NOW, wanted.st_mtim)};
    const bool failed =
        (has(FUSE_SET_ATTR_MODE) && ::chmod(path.c_str(), wanted.st_mode) != 0) ||
        (has(FUSE_SET_ATTR_SIZE) && (file != nullptr ? ::ftruncate(static_cast<int>(file->fh), wanted.st_size)
                                                     : ::truncate(path.c_str(), wanted.st_size)) != 0) ||
        ::utimensat(AT_FDCWD, path.c_str(), times.data(), 0) != 0;
    if (failed)
        fuse_reply_err(request, errno);
    else
        answerAttributes(request, node);
}

int Gate::openHandle(fuse_ino_t node, Descriptor opened, fuse_file_info& file) {
    if (!opened)
        return errno;
    if ((file.flags & O_ACCMODE) == O_RDWR && pathOf(node).ends_with("-shm") &&
        !locks_.claimSharedMemory(node, openablePath(node)))
        return EBUSY;
    ++nodes_.at(node).opens;
    file.fh = static_cast<std::uint64_t>(opened.release());
    return 0;
}

void Gate::open(fuse_req_t request, fuse_ino_t node, fuse_file_info& file) {
    const bool writes = (file.flags & O_ACCMODE) != O_RDONLY || (file.flags & O_TRUNC) != 0;
    if (!admitsUse(request, writes ? Operation::Write : Operation::Read, node))
        return;
    const int error =
        openHandle(node, Descriptor(::open(openablePath(node).c_str(), flagsToPassOn(file.flags))), file);
    error != 0 ? fuse_reply_err(request, error) : fuse_reply_open(request, &file);
}

void Gate::create(fuse_req_t request, fuse_ino_t parent, const char* name, mode_t mode,
                  fuse_file_info& file) {
    if (!admitsEntry(request, Operation::Create, parent, name))
        return;
    Descriptor made(::openat(descriptorOf(parent), name, flagsToPassOn(file.flags) | O_CREAT | O_EXCL, mode));
    if (!made) {
        // It has appeared since the kernel looked. On ESTALE the kernel looks again.
        fuse_reply_err(request, errno == EEXIST && (file.flags & O_EXCL) == 0 ? ESTALE : errno);
        return;
    }
    rules_.noteMadeByRun(pathOf(parent, name));
    fuse_entry_param entry{};
    int error = findEntry(parent, name, entry);
    error = error != 0 ? error : openHandle(entry.ino, std::move(made), file);
    error != 0 ? fuse_reply_err(request, error) : fuse_reply_create(request, &entry, &file);
}

void Gate::readDirectory(fuse_req_t request, fuse_ino_t node, std::size_t size, off_t offset, int handle) {
    if (!admitsUse(request, Operation::List, node))
        return;
    std::string listed(size, '\0');
    const ssize_t length =
        ::lseek(handle, offset, SEEK_SET) < 0 ? -1 : ::getdents64(handle, listed.data(), size);
    if (length < 0) {
        fuse_reply_err(request, errno);
        return;
    }
    std::string reply(size, '\0');
    std::size_t used = 0;
    for (ssize_t at = 0; at < length;) {
        const auto* entry = reinterpret_cast<const dirent64*>(listed.data() + at);
        struct stat status {};
        status.st_ino = entry->d_ino;
        status.st_mode = DTTOIF(entry->d_type);
        const std::size_t needed = fuse_add_direntry(request, reply.data() + used, size - used, entry->d_name,
                                                     &status, entry->d_off);
        if (needed > size - used)
            break;
        used += needed;
        at += entry->d_reclen;
    }
    fuse_reply_buf(request, reply.data(), used);
}

} // namespace grantscope
