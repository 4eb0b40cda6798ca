#include "engine/toolchain/bounded_directory.h"

#include "engine/base/descriptor.h"
#include "engine/base/error.h"
#include "engine/base/paths.h"
#include "engine/policy/words.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>

namespace grantscope {

BoundedDirectory::BoundedDirectory(const Policy& policy, const std::string& directory, std::string noun)
    : policy_(policy), path_(realPath(directory)), noun_(std::move(noun)) {}

std::optional<std::string> BoundedDirectory::tryLocate(std::string_view name) const {
    Resolution resolution = resolvePath(joinPath(path_, name));
    if (resolution.loops || !isWithin(resolution.path, path_))
        return std::nullopt;
    return std::move(resolution.path);
}

std::string BoundedDirectory::locate(std::string_view name) const {
    std::optional<std::string> real = tryLocate(name);
    if (!real)
        throw Error(resolvePath(joinPath(path_, name)).loops
                        ? fmt::format("{} is a symbolic link that loops", name)
                        : fmt::format("{} leads outside {} through a symbolic link", name, noun_));
    return std::move(*real);
}

FileKind BoundedDirectory::kind(std::string_view name) const {
    return fileKind(locate(name));
}

void BoundedDirectory::expectAdmitted(std::string_view name) const {
    const Ruling ruling = policy_.judge(joinPath(path_, name), Access::Read);
    if (!ruling.admitted())
        throw Error(fmt::format("{} is refused by the policy ({})", name, wordsFor(ruling.reason)));
}

std::string BoundedDirectory::read(std::string_view name, std::size_t limit) const {
    const std::string real = locate(name);
    expectAdmitted(name);
    // O_PATH opens no device and waits for no pipe. A run may be swapping links meanwhile, so the checks are
    // made on what was really opened.
    const Descriptor handle(open(real.c_str(), O_PATH | O_CLOEXEC));
    struct stat status {};
    if (!handle || fstat(handle.get(), &status) != 0)
        throwSystemError(fmt::format("cannot read {}", name));
    const std::string opened = fmt::format("/proc/self/fd/{}", handle.get());
    if (linkTarget(opened) != real)
        throw Error(fmt::format("{} changed while it was being read", name));
    if (!S_ISREG(status.st_mode))
        throw Error(fmt::format("{} is not a regular file", name));
    const Descriptor file(open(opened.c_str(), O_RDONLY | O_CLOEXEC));
    if (!file)
        throwSystemError(fmt::format("cannot read {}", name));
    return readAll(file.get(), limit, name);
}

} // namespace grantscope
