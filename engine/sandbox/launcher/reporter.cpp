#include "engine/sandbox/launcher/reporter.h"

#include "engine/base/descriptor.h"
#include "engine/base/files.h"
#include "engine/base/paths.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <fcntl.h>

namespace grantscope {
namespace {

std::string procFile(pid_t pid, std::string_view name) {
    return "/proc/" + std::to_string(pid) + '/' + std::string(name);
}

std::string headOf(const std::string& path) {
    std::array<char, 256> buffer;
    const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
    const ssize_t size = ::read(file.get(), buffer.data(), buffer.size());
    return {buffer.data(), static_cast<std::size_t>(std::max<ssize_t>(size, 0))};
}

// The name that was typed, such as `sh` or a script's. The kernel keeps 15 bytes of it; the executable has
// the rest.
std::string programOf(pid_t process) {
    constexpr std::size_t kept = 15;
    std::string name = headOf(procFile(process, "comm"));
    if (name.ends_with('\n'))
        name.pop_back();
    if (name.size() == kept || name == "MainThread") {
        std::string executable = baseName(linkTarget(procFile(process, "exe")).value_or(name));
        if (executable.starts_with(name) || name.size() != kept)
            return executable;
    }
    return baseName(name);
}

pid_t numberInStatus(pid_t pid, std::string_view label, pid_t otherwise) {
    const std::string status = headOf(procFile(pid, "status"));
    if (const std::size_t at = status.find(label); at != std::string::npos)
        std::from_chars(status.data() + at + label.size(), status.data() + status.size(), otherwise);
    return otherwise;
}

// Up to the command, whose parent is init.
std::vector<std::string> programsAbove(pid_t process) {
    std::vector<std::string> programs;
    for (pid_t above = process; programs.size() < chainLimit;) {
        above = numberInStatus(above, "\nPPid:\t", 0);
        std::string program = programOf(above);
        if (above <= 1 || above == ::getpid() || program.starts_with(baseName(protocol::initPath)))
            break;
        programs.push_back(std::move(program));
    }
    return {programs.rbegin(), programs.rend()};
}

} // namespace

Reporter::Caller& Reporter::callerOf(pid_t thread) {
    constexpr std::size_t remembered = 1024;
    if (callers_.size() > remembered)
        callers_.clear();
    const auto [known, added] = callers_.try_emplace(thread);
    if (added)
        known->second.process = numberInStatus(thread, "\nTgid:\t", thread);
    return known->second;
}

protocol::Attempted Reporter::describe(pid_t thread, Operation operation, int error,
                                       const std::string& path) {
    Caller& caller = callerOf(thread);
    // Nearly every process looks for something that is not there, and must not pay for a chain.
    if (!caller.startedBy && operation != Operation::Lookup)
        caller.startedBy = programsAbove(caller.process);
    return {operation,      error,
            caller.process, programOf(caller.process),
            path,           caller.startedBy.value_or(std::vector<std::string>())};
}

void Reporter::report(pid_t thread, Operation operation, int error, const std::string& path, bool makesFile) {
    if (supervisor_ == nullptr)
        return;
    protocol::Attempted attempt = describe(thread, operation, error, path);
    attempt.makesFile = makesFile;
    supervisor_->send(std::move(attempt));
}

} // namespace grantscope
