#include "engine/base/process.h"

#include "engine/base/error.h"
#include "engine/base/exec_array.h"
#include "engine/base/files.h"
#include "engine/base/paths.h"
#include "engine/base/text.h"

#include <array>
#include <csignal>
#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>

namespace grantscope {
namespace {

pid_t spawnProcess(const SpawnRequest& request) {
    std::vector<std::string> variables;
    for (const auto& [name, value] : request.environment)
        variables.push_back(std::string(name).append("=").append(value));

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    int failure = 0;
    const int count = static_cast<int>(request.descriptors.size());
    std::vector<Descriptor> copies; // above the targets, so that one move cannot overwrite another's source
    for (int target = 0; target < count; ++target) {
        const int source = request.descriptors[static_cast<std::size_t>(target)];
        if (const Descriptor& copy = copies.emplace_back(::fcntl(source, F_DUPFD_CLOEXEC, count)))
            posix_spawn_file_actions_adddup2(&actions, copy.get(), target);
        else if (source >= 0)
            failure = errno;
        else
            posix_spawn_file_actions_addopen(&actions, target, "/dev/null", O_RDWR, 0);
    }
    posix_spawn_file_actions_addclosefrom_np(&actions, count);
    posix_spawn_file_actions_addchdir_np(&actions, request.directory.c_str());

    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    sigset_t signals;
    sigemptyset(&signals);
    posix_spawnattr_setsigmask(&attributes, &signals);
    sigfillset(&signals);
    posix_spawnattr_setsigdefault(&attributes, &signals);
    posix_spawnattr_setflags(&attributes,
                             POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

    pid_t pid = -1;
    if (failure == 0)
        failure = ::posix_spawn(&pid, request.argv.front().c_str(), &actions, &attributes,
                                execArray(request.argv).data(), execArray(variables).data());
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    if (failure != 0) {
        errno = failure;
        throwSystemError("cannot start " + request.argv.front());
    }
    return pid;
}

} // namespace

Pipe makePipe() {
    std::array<int, 2> ends{};
    if (::pipe2(ends.data(), O_CLOEXEC) != 0)
        throwSystemError("pipe2");
    return {Descriptor(ends[0]), Descriptor(ends[1])};
}

Descriptor memoryFile(std::string_view bytes) {
    Descriptor file(::memfd_create("grantscope", MFD_CLOEXEC));
    if (!file || !writeAll(file.get(), bytes) || ::lseek(file.get(), 0, SEEK_SET) != 0)
        throwSystemError("memfd_create");
    return file;
}

ChildProcess::ChildProcess(const SpawnRequest& request)
    : pid_(spawnProcess(request)), endNotice_(static_cast<int>(::syscall(SYS_pidfd_open, pid_, 0))) {
    if (!endNotice_) {
        const int cause = errno;
        finish();
        errno = cause;
        throwSystemError(cause == ENOSYS ? "Grantscope needs Linux 5.12 or later: pidfd_open" : "pidfd_open");
    }
}

ChildProcess::~ChildProcess() {
    finish();
}

int ChildProcess::finish() {
    if (!status_) {
        // Until the child is reaped, its number cannot name another group.
        ::kill(-pid_, SIGKILL);
        int status = 0;
        TEMP_FAILURE_RETRY(::waitpid(pid_, &status, 0));
        status_ = status;
    }
    return *status_;
}

CapturedProcess captureProcess(SpawnRequest request, std::string_view input, std::chrono::milliseconds limit,
                               const std::function<bool()>& stop) {
    const auto deadline = std::chrono::steady_clock::now() + limit;
    const Descriptor inputFile = memoryFile(input);
    std::array<Pipe, 2> pipes{makePipe(), makePipe()};
    request.descriptors = {inputFile.get(), pipes[0].writer.get(), pipes[1].writer.get()};
    ChildProcess child(request);
    for (Pipe& pipe : pipes)
        pipe.writer.close();

    CapturedProcess result;
    const std::array<std::string*, 2> texts{&result.output, &result.errors};
    std::array<pollfd, 3> watched{{{pipes[0].reader.get(), POLLIN, 0},
                                   {pipes[1].reader.get(), POLLIN, 0},
                                   {child.endNotice(), POLLIN, 0}}};
    for (bool ended = false; !ended;) {
        const auto left =
            std::chrono::ceil<std::chrono::milliseconds>(deadline - std::chrono::steady_clock::now());
        if (left.count() <= 0 || (stop && stop())) {
            result.timedOut = true;
            // Before it is killed, it gets a moment to remove what it made.
            ::kill(-child.pid(), SIGTERM);
            ::poll(&watched[2], 1, 500);
            break;
        }
        if (::poll(watched.data(), watched.size(), stop ? 100 : static_cast<int>(left.count())) <= 0)
            continue;
        ended = watched[2].revents != 0;
        for (std::size_t i = 0; i < texts.size(); ++i) {
            if (watched[i].revents == 0)
                continue;
            std::array<char, 65536> buffer;
            const ssize_t size = ::read(watched[i].fd, buffer.data(), buffer.size());
            if (size <= 0)
                watched[i].fd = -1;
            else if (texts[i]->size() < 16 * mebibyte)
                texts[i]->append(buffer.data(), static_cast<std::size_t>(size));
            ended = false;
        }
    }
    const int status = child.finish();
    if (WIFEXITED(status))
        result.exitCode = WEXITSTATUS(status);
    else
        result.signal = WTERMSIG(status);
    return result;
}

bool isExecutableFile(const std::string& path) {
    return targetKind(path) == FileKind::Regular && ::access(path.c_str(), X_OK) == 0;
}

std::optional<std::string> findProgram(const Machine& machine, std::string_view name,
                                       const std::function<bool(const std::string&)>& accept) {
    const std::string searchPath = machine.searchPath();
    for (const std::string_view entry : splitText(searchPath, ':')) {
        const std::string candidate = tidyPath(joinPath(entry, name));
        if (entry.starts_with('/') && isExecutableFile(candidate) && (!accept || accept(candidate)))
            return candidate;
    }
    return std::nullopt;
}

} // namespace grantscope
