#include "engine/sandbox/terminal/passed_files.h"

#include "engine/base/error.h"
#include "engine/base/process.h"

#include <array>
#include <fcntl.h>
#include <fmt/format.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <sys/syscall.h>
#include <sys/wait.h>

namespace grantscope {
namespace {

Descriptor copyOfDescriptor(int number) {
    Descriptor copy(::fcntl(number, F_DUPFD_CLOEXEC, 0));
    if (!copy)
        throwSystemError(fmt::format("cannot pass descriptor {} on", number));
    return copy;
}

bool isSameFile(const struct stat& one, const struct stat& other) {
    return one.st_dev == other.st_dev && one.st_ino == other.st_ino;
}

// Mounting needs namespaces, which a child enters. It shares our descriptors, and leaves the file in
// `result`. It makes only system calls, since another thread of ours may hold a lock of the C library.
Descriptor openThroughReadOnlyMount(const std::string& path, const struct stat& file) {
    Descriptor result(::open("/", O_PATH | O_CLOEXEC));
    const std::string byNumber = fmt::format("/proc/self/fd/{}", result.get());
    const auto child =
        static_cast<pid_t>(::syscall(SYS_clone, CLONE_FILES | CLONE_NEWUSER | CLONE_NEWNS, 0, 0, 0, 0));
    if (child == 0) {
        const auto keep = [&result](const Descriptor& opened) {
            return ::dup3(opened.get(), result.get(), O_CLOEXEC) >= 0;
        };
        mount_attr readOnly{.attr_set = MOUNT_ATTR_RDONLY | MOUNT_ATTR_NOSUID | MOUNT_ATTR_NODEV};
        const bool done =
            keep(Descriptor(::open_tree(AT_FDCWD, path.c_str(), OPEN_TREE_CLONE | OPEN_TREE_CLOEXEC))) &&
            ::mount_setattr(result.get(), "", AT_EMPTY_PATH, &readOnly, sizeof readOnly) == 0 &&
            keep(Descriptor(::open(byNumber.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC)));
        ::syscall(SYS_exit_group, done ? 0 : 1);
    }
    int status = 1;
    struct stat opened {};
    const bool worked = child > 0 && TEMP_FAILURE_RETRY(::waitpid(child, &status, __WALL)) == child &&
                        status == 0 && ::fstat(result.get(), &opened) == 0 && isSameFile(opened, file) &&
                        ::fcntl(result.get(), F_SETFL, 0) == 0;
    return worked ? std::move(result) : Descriptor();
}

} // namespace

Descriptor PassedFiles::standInFor(int number) {
    struct stat file {};
    ::fstat(number, &file);
    if (S_ISDIR(file.st_mode))
        throw Error(fmt::format("descriptor {} is a directory, which would open the sandbox", number));
    const int mode = ::fcntl(number, F_GETFL) & O_ACCMODE;
    // Only standard input: another pipe may be make's, whose tokens several programs take at once.
    if (number == STDIN_FILENO && S_ISFIFO(file.st_mode) && mode == O_RDONLY)
        return copyOfDescriptor(pipedInput_.emplace(number).reader());
    // With `<>` the operator has given both rights.
    if ((!S_ISREG(file.st_mode) && !S_ISBLK(file.st_mode)) || mode == O_RDWR)
        return copyOfDescriptor(number);
    const std::string path = linkTarget(fmt::format("/proc/self/fd/{}", number)).value_or("");
    if (path.starts_with('/') && file.st_nlink > 0)
        if (const Ruling ruling = policy_->judgeReal(path, Access::Write);
            ruling.admitted() && (ruling.reason == Reason::Workspace || ruling.reason == Reason::Grant))
            return copyOfDescriptor(number);
    if (mode == O_WRONLY)
        return forWriting(number, file);
    // A wall without mounts judges each new opening of a file by itself.
    if (!policy_->inputs().abilities().makesUpPaths && file.st_nlink > 0)
        return copyOfDescriptor(number);
    return forReading(number, path, file);
}

Descriptor PassedFiles::forReading(int number, const std::string& path, const struct stat& file) {
    Input& input = inputs_.emplace_back(Input{.number = number,
                                              .given = openThroughReadOnlyMount(path, file),
                                              .fed = std::max<off_t>(::lseek(number, 0, SEEK_CUR), 0)});
    if (input.given) {
        ::lseek(input.given.get(), input.fed, SEEK_SET);
    } else { // the file has no name, only the launcher may have namespaces, or it was opened with rights that
             // we lack
        Pipe pipe = makePipe();
        ::fcntl(pipe.writer.get(), F_SETFL, O_NONBLOCK);
        input.isPipe = true;
        input.given = std::move(pipe.reader);
        input.feed = std::move(pipe.writer);
    }
    return copyOfDescriptor(input.given.get());
}

Descriptor PassedFiles::forWriting(int number, const struct stat& file) {
    // With 2>&1 both must take the same way, or their lines would change order.
    for (const Output& earlier : outputs_)
        if (isSameFile(earlier.file, file))
            return copyOfDescriptor(earlier.given.get());
    Output& output = outputs_.emplace_back();
    output.file = file;
    output.given = output.source.openPipe([this, number, &output](std::string_view bytes) {
        if (writeAll(number, bytes))
            return;
        noteFailure("write to", number);
        output.source.close();
    });
    return copyOfDescriptor(output.given.get());
}

void PassedFiles::noteFailure(std::string_view verb, int number) {
    problem_ = fmt::format("cannot {} the file of descriptor {}: {}", verb, number,
                           std::generic_category().message(errno));
}

void PassedFiles::feed(Input& input) {
    std::array<char, 65536> buffer;
    const ssize_t size = ::pread(input.number, buffer.data(), buffer.size(), input.fed);
    if (size < 0)
        noteFailure("read", input.number);
    if (size <= 0)
        return input.feed.close();
    input.fed +=
        std::max<ssize_t>(::write(input.feed.get(), buffer.data(), static_cast<std::size_t>(size)), 0);
}

void PassedFiles::watch(PollSet& set) {
    if (pipedInput_)
        pipedInput_->watch(set);
    for (Output& output : outputs_)
        output.source.watch(set);
    for (Input& input : inputs_)
        set.add(
            input.feed.get(), [this, &input] { feed(input); }, POLLOUT);
}

std::string PassedFiles::finish() {
    if (pipedInput_)
        pipedInput_->settle();
    for (Output& output : outputs_)
        output.source.drain();
    for (const Input& input : inputs_) {
        int unread = 0;
        if (input.isPipe)
            ::ioctl(input.given.get(), FIONREAD, &unread);
        ::lseek(input.number, input.isPipe ? input.fed - unread : ::lseek(input.given.get(), 0, SEEK_CUR),
                SEEK_SET);
    }
    return problem_;
}

} // namespace grantscope
