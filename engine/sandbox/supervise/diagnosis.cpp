#include "engine/sandbox/supervise/diagnosis.h"

#include "engine/base/files.h"
#include "engine/base/process.h"

#include <charconv>
#include <csignal>
#include <fcntl.h>
#include <re2/re2.h>
#include <sched.h>
#include <sys/wait.h>

namespace grantscope {
namespace {

bool hasRoomForDescriptors() {
    std::vector<Descriptor> held(40);
    for (Descriptor& descriptor : held)
        if (!(descriptor = Descriptor(::open("/", O_PATH | O_CLOEXEC))))
            return errno != EMFILE && errno != ENFILE;
    return true;
}

bool hasRoomForProcesses() {
    constexpr std::size_t needed = 6; // launcher, mounter, Bubblewrap, strace, init and the command
    std::vector<pid_t> children;      // each counts until it is reaped
    bool refused = false;
    while (!refused && children.size() < needed) {
        const pid_t child = ::fork();
        if (child == 0)
            ::_exit(0);
        refused = child < 0;
        if (!refused)
            children.push_back(child);
    }
    for (const pid_t child : children)
        TEMP_FAILURE_RETRY(::waitpid(child, nullptr, 0));
    return !refused;
}

bool canEnterUserNamespace() {
    const pid_t child = ::fork();
    if (child == 0)
        ::_exit(::unshare(CLONE_NEWUSER) == 0 ? 0 : 1);
    int status = 0;
    return child < 0 || TEMP_FAILURE_RETRY(::waitpid(child, &status, 0)) < 0 || status == 0;
}

bool isRecentBubblewrap(const std::string& program) {
    const CapturedProcess answer =
        captureProcess({.argv = {program, "--version"}}, {}, std::chrono::seconds(5));
    std::pair<int, int> version;
    return RE2::PartialMatch(answer.output, R"((\d+)\.(\d+))", &version.first, &version.second) &&
           version >= std::pair(0, 8);
}

} // namespace

std::optional<Failure> findShortage() {
    if (!hasRoomForDescriptors())
        return Failure::TooFewDescriptors;
    return hasRoomForProcesses() ? std::nullopt : std::optional(Failure::TooFewProcesses);
}

Failure diagnoseBubblewrap(const std::string& program) {
    if (!canEnterUserNamespace())
        return Failure::NoUserNamespaces;
    return isRecentBubblewrap(program) ? Failure::BubblewrapFailed : Failure::NoBubblewrap;
}

std::vector<int> processesAboveUs() {
    constexpr std::size_t most = 4;
    std::vector<int> processes;
    for (int process = ::getppid(); process > 1 && processes.size() < most;) {
        processes.push_back(process);
        // After the name in brackets come the state's letter and the parent.
        const std::string status =
            readRegularFile("/proc/" + std::to_string(std::exchange(process, 0)) + "/stat", mebibyte)
                .value_or("");
        if (const std::size_t nameEnd = status.rfind(") ");
            nameEnd != std::string::npos && nameEnd + 4 < status.size())
            std::from_chars(status.data() + nameEnd + 4, status.data() + status.size(), process);
    }
    return processes;
}

std::string remarkOnNamespace(const std::string& program) {
    return program +
           " tried to make a sandbox of its own, but nested namespaces are off in every run; switch "
           "its sandbox off, as with Chromium's --no-sandbox";
}

std::string remarkOnOutsider(const std::string& program) {
    return program +
           " looked for the process that started the run, which no run can see, so it seems to have "
           "ended; for a language server, have the editor send a null processId and no --clientProcessId";
}

} // namespace grantscope
