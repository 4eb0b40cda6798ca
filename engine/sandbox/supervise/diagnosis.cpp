#include "engine/sandbox/supervise/diagnosis.h"

#include "engine/base/process.h"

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

} // namespace grantscope
