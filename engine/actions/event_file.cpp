#include "engine/actions/event_file.h"

#include "engine/actions/record/opened_modes.h"
#include "engine/base/error.h"
#include "engine/base/paths.h"
#include "engine/base/resolve.h"
#include "engine/policy/files/operator_file.h"

#include <algorithm>
#include <array>
#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>

namespace grantscope {
namespace {

// As with `--events /dev/stderr 2> log`, where the file holds more than events.
bool isAlsoOurOutput(const std::string& path) {
    struct stat file {};
    ::stat(path.c_str(), &file);
    return std::ranges::any_of(std::array{STDOUT_FILENO, STDERR_FILENO}, [&file](int stream) {
        struct stat status {};
        return ::fstat(stream, &status) == 0 && status.st_dev == file.st_dev && status.st_ino == file.st_ino;
    });
}

// Gives the file's bytes in pieces, until `take` says no. True if it took them all.
template <typename Take>
bool takeAllOf(std::FILE* file, Take take) {
    std::array<char, 65536> buffer;
    std::rewind(file);
    while (const std::size_t size = std::fread(buffer.data(), 1, buffer.size(), file))
        if (!take(std::string_view(buffer.data(), size)))
            return false;
    return true;
}

} // namespace

EventFile::EventFile(PolicyPtr policy, const std::string& file)
    : policy_(std::move(policy)), file_(file), log_(*policy_, file) {
    const std::string real = realPath(file);
    if (fileKind(real) != FileKind::Regular || !policy_->runCanChange(real) || isAlsoOurOutput(real))
        return;
    copy_.reset(std::tmpfile());
    if (!copy_ || ::fcntl(::fileno(copy_.get()), F_SETFD, FD_CLOEXEC) != 0)
        throwSystemError("a run could remove " + file + ", and no copy of it can be kept");
    exposedPath_ = real;
}

void EventFile::add(const AccessEvent& event) {
    log_.add(event);
    if (copy_)
        std::fputs((dumpJson(toJson(event), -1) + '\n').c_str(), copy_.get());
}

bool EventFile::isIntact() const {
    const Descriptor file = openThroughNoLink(exposedPath_, O_RDONLY | O_NONBLOCK);
    std::string theirs;
    const auto next = [&](std::size_t size) {
        theirs.resize(size);
        theirs.resize(
            static_cast<std::size_t>(std::max<ssize_t>(::read(file.get(), theirs.data(), size), 0)));
        return std::string_view(theirs);
    };
    return file && fileKind(exposedPath_) == FileKind::Regular &&
           takeAllOf(copy_.get(), [&next](std::string_view ours) { return next(ours.size()) == ours; }) &&
           next(1).empty();
}

void EventFile::putBack() const {
    createOperatorDirectories(*policy_, parentPath(exposedPath_));
    const Descriptor directory = openRealDirectory(parentPath(exposedPath_));
    const std::string name = baseName(exposedPath_);
    ::unlinkat(directory.get(), name.c_str(), 0);
    const Descriptor file(
        ::openat(directory.get(), name.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
    if (!file ||
        !takeAllOf(copy_.get(), [&file](std::string_view bytes) { return writeAll(file.get(), bytes); }))
        throwSystemError("cannot write " + exposedPath_);
}

std::vector<std::string> EventFile::finish() {
    const std::string name = policy_->machine().abbreviate(file_);
    const std::uint64_t dropped = log_.finish();
    const bool hasCopy = copy_ && std::fflush(copy_.get()) == 0 && std::ferror(copy_.get()) == 0;
    try {
        if (hasCopy && !isIntact()) {
            putBack();
            if (dropped == 0)
                return {name + " was removed or changed during the run, and has been written again"};
        } else if (dropped > 0) {
            return {fmt::format("{} events were dropped: {} could not take them", dropped, name)};
        }
    } catch (const Error& error) {
        return {name + " was removed or changed during the run, and is lost: " + error.what()};
    }
    return {};
}

} // namespace grantscope
