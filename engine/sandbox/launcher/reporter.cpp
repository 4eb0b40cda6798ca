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

} // namespace

pid_t Reporter::processOf(pid_t thread) {
    constexpr std::size_t remembered = 1024;
    if (processes_.size() > remembered)
        processes_.clear();
    const auto [known, added] = processes_.emplace(thread, thread);
    if (added) {
        constexpr std::string_view label = "\nTgid:\t";
        const std::string status = headOf(procFile(thread, "status"));
        if (const std::size_t at = status.find(label); at != std::string::npos)
            std::from_chars(status.data() + at + label.size(), status.data() + status.size(), known->second);
    }
    return known->second;
}

void Reporter::report(pid_t thread, Operation operation, int error, const std::string& path) {
    if (supervisor_ == nullptr)
        return;
    const pid_t process = processOf(thread);
    supervisor_->send(protocol::Attempted{operation, error, process, programOf(process), path});
}

} // namespace grantscope
