// The first program inside the sandbox. It starts the command, passes signals on, tells the supervisor how
// the command ended, and takes every other process with it.

#include "engine/base/exec_array.h"
#include "engine/sandbox/landlock.h"
#include "engine/sandbox/protocol.h"

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <fcntl.h>
#include <linux/keyctl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <sys/wait.h>

namespace {

using namespace grantscope;
using protocol::StatusRecord;

void require(bool succeeded, const char* call, const std::string& subject = {}) {
    if (succeeded)
        return;
    std::fprintf(stderr, "%s%s%s: %s\n", call, subject.empty() ? "" : " ", subject.c_str(),
                 std::strerror(errno));
    ::_exit(1);
}

void tell(StatusRecord::Kind kind, int value) {
    const StatusRecord record{kind, value};
    require(::write(protocol::Status, &record, sizeof record) == sizeof record, "write status");
}

protocol::Command readCommand() {
    struct stat status {};
    require(::fstat(protocol::CommandFile, &status) == 0, "fstat command");
    std::string bytes(static_cast<std::size_t>(status.st_size), '\0');
    require(::pread(protocol::CommandFile, bytes.data(), bytes.size(), 0) == status.st_size, "read command");
    return protocol::Command::decode(bytes);
}

// No other file right is handled, since Landlock would refuse before the skeleton could report.
void guardSockets(const std::vector<std::string>& writableRoots) {
    constexpr std::uint64_t refer = 1U << 13U; // any ruleset refuses renames across directories without it
    constexpr std::uint64_t connect = 1U << 16U;
    const std::uint64_t handled = refer | connect;
    const int ruleset = static_cast<int>(::syscall(SYS_landlock_create_ruleset, &handled, sizeof handled, 0));
    require(ruleset >= 0, "landlock_create_ruleset");
    const auto allow = [ruleset](const std::string& path, std::uint64_t rights) {
        const int root = ::open(path.c_str(), O_PATH | O_NOFOLLOW | O_CLOEXEC);
        if (root < 0)
            return;
        const landlock_path_beneath_attr rule{rights, root};
        require(::syscall(SYS_landlock_add_rule, ruleset, LANDLOCK_RULE_PATH_BENEATH, &rule, 0) == 0,
                "landlock_add_rule", path);
        ::close(root);
    };
    allow("/", refer);
    for (const std::string& root : writableRoots)
        allow(root, connect);
    require(::syscall(SYS_landlock_restrict_self, ruleset, 0) == 0, "landlock_restrict_self");
    ::close(ruleset);
}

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

[[noreturn]] void becomeCommand(const protocol::Command& command) {
    const std::string& program = command.argv.front();
    sigset_t none;
    sigemptyset(&none);
    ::sigprocmask(SIG_SETMASK, &none, nullptr);
    ::setpgid(0, 0);
    // So that a refused exec is put down to the command, not to us.
    ::prctl(PR_SET_NAME, program.c_str() + (program.rfind('/') + 1));
    require(::dup2(protocol::CommandErrors, STDERR_FILENO) >= 0, "dup2");
    require(::close_range(STDERR_FILENO + 1, ~0U, CLOSE_RANGE_CLOEXEC) == 0, "close_range");

    std::vector<char*> environment = execArray(command.environment);
    environ = environment.data();
    ::execvp(program.c_str(), execArray(command.argv).data());
    int cause = errno;
    if (cause == EACCES && program.find('/') == std::string::npos && !existsOnPath(program))
        cause = ENOENT;
    tell(StatusRecord::CannotExecute, cause);
    ::_exit(cause == ENOENT || cause == ENOTDIR ? 127 : 126);
}

// Returns when the command has ended or the supervisor has let go.
void attend(pid_t command, int childSignals) {
    std::array<pollfd, 2> watched{{{childSignals, POLLIN, 0}, {protocol::Control, POLLIN, 0}}};
    for (;;) {
        if (::poll(watched.data(), watched.size(), -1) <= 0)
            continue;
        if (watched[1].revents != 0) {
            unsigned char signal = 0;
            if (::read(protocol::Control, &signal, 1) != 1)
                return;
            if (::kill(-command, signal) != 0)
                ::kill(command, signal);
        }
        signalfd_siginfo ignored{};
        if (watched[0].revents == 0 || ::read(childSignals, &ignored, sizeof ignored) < 0)
            continue;
        int status = 0;
        for (pid_t ended = 0; (ended = ::waitpid(-1, &status, WNOHANG)) > 0;)
            if (ended == command)
                return WIFEXITED(status) ? tell(StatusRecord::Exited, WEXITSTATUS(status))
                                         : tell(StatusRecord::Signalled, WTERMSIG(status));
    }
}

} // namespace

int main() {
    // kill(-1) below must never reach beyond a sandbox, where we are process 1 or strace's child.
    if (::getpid() != 1 && !(::getppid() == 1 && ::fcntl(protocol::CommandErrors, F_GETFD) >= 0)) {
        std::fputs("grantscope-init is started by grantscope, inside a sandbox\n", stderr);
        return 1;
    }
    const protocol::Command command = readCommand();
    require(::chdir(command.directory.c_str()) == 0, "chdir", command.directory);
    // Namespaces do not part a process from the operator's session keyring, where Kerberos keeps its tickets.
    require(::syscall(SYS_keyctl, KEYCTL_JOIN_SESSION_KEYRING, nullptr) >= 0 || errno == ENOSYS ||
                errno == EPERM,
            "keyctl");
    if (kernelGuardsSockets())
        guardSockets(command.writableRoots);
    // Keeps the command out of our descriptors. A tracer could then not read the child's first exec.
    if (!command.traced)
        ::prctl(PR_SET_DUMPABLE, 0);

    sigset_t signals;
    sigfillset(&signals);
    ::sigprocmask(SIG_SETMASK, &signals, nullptr);
    sigemptyset(&signals);
    sigaddset(&signals, SIGCHLD);
    const int childSignals = ::signalfd(-1, &signals, SFD_CLOEXEC);
    require(childSignals >= 0, "signalfd");

    tell(StatusRecord::Started, 0);
    const pid_t child = ::fork();
    require(child >= 0, "fork");
    if (child == 0)
        becomeCommand(command);
    attend(child, childSignals);
    ::kill(-1, SIGKILL);
    return 0;
}
