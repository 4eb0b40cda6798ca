#include "engine/sandbox/launch_setup.h"

#include "engine/base/error.h"
#include "engine/sandbox/trace/trace_watcher.h"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <system_error>

namespace grantscope {

LaunchOrder launchOrderFor(const Attempt& attempt) {
    LaunchOrder order{
        attempt.withSkeleton, attempt.watched && !attempt.strace, {attempt.bubblewrap}, attempt.plan.mounts};
    const auto append = [&order](const std::vector<std::string>& more) {
        order.bubblewrap.insert(order.bubblewrap.end(), more.begin(), more.end());
    };
    const auto slotPath = [](int slot) { return "/proc/self/fd/" + std::to_string(slot); };
    if (attempt.withSkeleton)
        append({"--bind", std::string(stagePath), "/"});
    else
        append(bubblewrapMountArguments(attempt.plan.mounts));
    append(bubblewrapIsolationArguments());
    append({"--as-pid-1", "--chdir", "/", "--"});
    if (attempt.strace) {
        append({*attempt.strace});
        append(straceArguments());
        append({"-o", slotPath(protocol::Trace)});
    }
    append({slotPath(protocol::InitProgram)});
    return order;
}

protocol::Command commandFor(const Attempt& attempt) {
    protocol::Command command{
        .directory = attempt.plan.directory, .traced = attempt.strace.has_value(), .argv = attempt.argv};
    for (const Mount& mount : attempt.plan.mounts.mounts)
        if (mount.kind == MountKind::Writable)
            command.writableRoots.push_back(mount.path);
    for (const auto& [name, value] : attempt.plan.environment)
        command.environment.push_back(std::string(name).append("=").append(value));
    return command;
}

Descriptor sealedInitProgram() {
    const std::string path = helperProgram("grantscope-init");
    const Descriptor program(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
    struct stat status {};
    if (!program || ::fstat(program.get(), &status) != 0)
        throwSystemError("Grantscope is not completely installed: " + path);
    Descriptor copy(::memfd_create("grantscope-init", MFD_CLOEXEC | MFD_ALLOW_SEALING));
    if (!copy ||
        ::sendfile(copy.get(), program.get(), nullptr, static_cast<std::size_t>(status.st_size)) !=
            status.st_size ||
        ::fcntl(copy.get(), F_ADD_SEALS, F_SEAL_SEAL | F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_WRITE) != 0)
        throwSystemError("cannot copy " + path);
    return copy;
}

Pipe makeTerminal() {
    constexpr int flags = O_RDWR | O_NOCTTY | O_CLOEXEC;
    Descriptor ours(::posix_openpt(flags));
    Descriptor theirs(ours && ::unlockpt(ours.get()) == 0 ? ::ioctl(ours.get(), TIOCGPTPEER, flags) : -1);
    const winsize size{.ws_row = 40, .ws_col = 120};
    if (!theirs || ::ioctl(ours.get(), TIOCSWINSZ, &size) != 0)
        throwSystemError("cannot open a terminal");
    return {std::move(ours), std::move(theirs)};
}

int inheritableStream(int stream) {
    struct stat status {};
    // A closed stream's number may by now be one of our own descriptors, which all close on exec.
    if (::fcntl(stream, F_GETFD) != 0 || ::fstat(stream, &status) != 0)
        return -1;
    if (S_ISDIR(status.st_mode))
        throw Error("standard stream " + std::to_string(stream) +
                    " is a directory, which would open the sandbox");
    return stream;
}

std::string describeExecFailure(const Attempt& attempt, int error) {
    const std::string& program = attempt.argv.front();
    if (error == ENOENT && program.find('/') == std::string::npos &&
        !findProgram(attempt.policy.host(), program))
        return program + ": command not found";
    return "cannot run " + program + ": " + std::generic_category().message(error);
}

} // namespace grantscope
