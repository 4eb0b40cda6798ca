#include "engine/sandbox/init/command_job.h"

#include "engine/base/exec_array.h"
#include "engine/sandbox/init/call_filter.h"
#include "engine/sandbox/init/landlock_rules.h"

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>

namespace grantscope {
namespace {

// execvp says EACCES if any directory on PATH is closed to us, even when the program is nowhere.
bool existsOnPath(const std::string& name) {
    const char* searchPath = std::getenv("PATH");
    for (std::string_view rest = searchPath != nullptr ? searchPath : "/bin:/usr/bin"; !rest.empty();) {
        const std::string_view entry = rest.substr(0, rest.find(':'));
        if (::access(std::string(entry).append("/").append(name).c_str(), F_OK) == 0)
            return true;
        rest.remove_prefix(std::min(entry.size() + 1, rest.size()));
    }
    return false;
}

int numberAboveAll(const std::vector<protocol::GivenDescriptor>& descriptors) {
    int highest = STDERR_FILENO;
    for (const protocol::GivenDescriptor& given : descriptors)
        highest = std::max(highest, given.number);
    return highest + 1;
}

// Everything else closes on exec. A standard stream that is not given is /dev/null: the run's, through which
// the machine's cannot be changed.
bool placeDescriptors(const protocol::Begin& order, int terminal) {
    Descriptor nothing(::open("/dev/null", O_RDWR | O_CLOEXEC));
    bool placed = ::close_range(STDERR_FILENO + 1, ~0U, CLOSE_RANGE_CLOEXEC) == 0;
    for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO})
        placed = placed && ::dup2(nothing ? nothing.get() : STDIN_FILENO, stream) >= 0;
    nothing.close();
    for (const int stream : order.terminalStreams)
        placed = placed && ::dup2(terminal, stream) >= 0;
    // Out of the way first, so that one move cannot overwrite the source of another.
    const int spare = numberAboveAll(order.descriptors);
    std::vector<int> sources;
    sources.reserve(order.descriptors.size());
    for (const protocol::GivenDescriptor& given : order.descriptors)
        sources.push_back(::fcntl(given.descriptor.get(), F_DUPFD_CLOEXEC, spare));
    for (std::size_t i = 0; i < sources.size(); ++i)
        placed = placed && ::dup2(sources[i], order.descriptors[i].number) >= 0;
    return placed;
}

void confineOrDie(const LandlockRules& rules, const SupervisorChannel& supervisor) {
    try {
        rules.enter();
        filterSystemCalls(WallChoice::Landlock);
    } catch (const std::exception& error) {
        supervisor.send(protocol::Failed{Failure::Other, error.what()});
        ::_exit(1);
    }
}

} // namespace

Descriptor CommandJob::openTerminal() {
    constexpr int flags = O_RDWR | O_NOCTTY | O_CLOEXEC;
    Descriptor master(::posix_openpt(flags));
    if (master && ::unlockpt(master.get()) == 0)
        terminal_ = Descriptor(::ioctl(master.get(), TIOCGPTPEER, flags));
    if (!terminal_ || ::ioctl(terminal_.get(), TIOCSCTTY, 0) != 0)
        throwSystemError("cannot open a terminal for the run");
    return master;
}

void CommandJob::start(protocol::Begin order, WallChoice wall, const SupervisorChannel& supervisor) {
    std::optional<LandlockRules> rules;
    if (wall == WallChoice::Landlock)
        rules.emplace(order, terminal_.get());
    lastInForeground_ = pid_ = ::fork();
    if (pid_ < 0)
        throwSystemError("cannot start a process");
    if (pid_ == 0) {
        if (rules)
            confineOrDie(*rules, supervisor);
        become(order, supervisor);
    }
    ::setpgid(pid_, pid_); // here too, so that the group exists before we signal it
}

void CommandJob::become(protocol::Begin& order, const SupervisorChannel& supervisor) const {
    const std::string& program = order.argv.front();
    ::setpgid(0, 0);
    if (terminal_ && order.foreground)
        ::tcsetpgrp(terminal_.get(), ::getpid());
    sigset_t none;
    sigemptyset(&none);
    ::sigprocmask(SIG_SETMASK, &none, nullptr);
    // So that a refused exec is put down to the command, not to us.
    ::prctl(PR_SET_NAME, program.c_str() + (program.rfind('/') + 1));

    const SupervisorChannel safelyNumbered(
        Descriptor(::fcntl(supervisor.descriptor(), F_DUPFD_CLOEXEC, numberAboveAll(order.descriptors))), 0);
    std::vector<char*> environment = execArray(order.environment);
    environ = environment.data();
    if (placeDescriptors(order, terminal_.get()))
        ::execvp(program.c_str(), execArray(order.argv).data());
    int cause = errno;
    if (cause == EACCES && program.find('/') == std::string::npos && !existsOnPath(program))
        cause = ENOENT;
    safelyNumbered.send(protocol::CannotExecute{cause});
    ::_exit(cause == ENOENT || cause == ENOTDIR ? 127 : 126);
}

void CommandJob::signal(int number) const {
    if (::kill(-pid_, number) != 0)
        ::kill(pid_, number);
}

void CommandJob::resume(bool foreground) {
    if (terminal_) {
        if (const pid_t holder = ::tcgetpgrp(terminal_.get()); holder > 0 && holder != ::getpgrp())
            lastInForeground_ = holder;
        if (::tcsetpgrp(terminal_.get(), foreground ? lastInForeground_ : ::getpgrp()) != 0)
            ::tcsetpgrp(terminal_.get(), pid_);
    }
    signal(SIGCONT);
}

} // namespace grantscope
