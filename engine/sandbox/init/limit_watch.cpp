#include "engine/sandbox/init/limit_watch.h"

#include "engine/base/error.h"

#include <array>
#include <cstring>
#include <ctime>
#include <dirent.h>
#include <fcntl.h>
#include <ftw.h>
#include <map>
#include <memory>
#include <sys/resource.h>
#include <sys/statfs.h>

namespace grantscope {
namespace {

constexpr std::chrono::milliseconds betweenLooks{100};

/// The number that follows the given count of spaces after the last `mark` in a file of /proc.
long numberInLine(const std::array<char, 1024>& line, char mark, int spaces) {
    const char* at = std::strrchr(line.data(), mark);
    for (; at != nullptr && spaces > 0; --spaces)
        at = std::strchr(at + 1, ' ');
    return at != nullptr ? std::strtol(at + 1, nullptr, 10) : 0;
}

std::array<char, 1024> firstLineOf(const Descriptor& file) {
    std::array<char, 1024> line{};
    if (::pread(file.get(), line.data(), line.size() - 1, 0) < 0)
        line.front() = '\0';
    return line;
}

// Init is a subreaper, so every process of the run descends from it.
long tasksOfTheRun() {
    std::multimap<long, std::pair<long, long>> children; // by parent: the number, and the count of threads
    const std::unique_ptr<DIR, int (*)(DIR*)> processes(::opendir("/proc"), ::closedir);
    while (const dirent* entry = processes ? ::readdir(processes.get()) : nullptr) {
        const long pid = std::strtol(entry->d_name, nullptr, 10);
        if (pid <= 0)
            continue;
        const std::string file = "/proc/" + std::to_string(pid) + "/stat";
        const auto status = firstLineOf(Descriptor(::open(file.c_str(), O_RDONLY | O_CLOEXEC)));
        children.emplace(numberInLine(status, ')', 2), std::pair(pid, numberInLine(status, ')', 18)));
    }
    long tasks = 0;
    for (std::vector<long> parents{::getpid()}; !parents.empty();) {
        const long parent = parents.back();
        parents.pop_back();
        while (const auto child = children.extract(parent)) {
            parents.push_back(child.mapped().first);
            tasks += child.mapped().second;
        }
    }
    return tasks;
}

long long bytesInUse(const Descriptor& directory) {
    struct statfs space {};
    ::fstatfs(directory.get(), &space);
    return static_cast<long long>(space.f_blocks - space.f_bfree) * space.f_bsize;
}

// Init links no more of the engine than it must, so this is the C library's walk.
long long bytesBeneath(const std::string& directory) {
    static long long bytes = 0;
    bytes = 0;
    const auto add = [](const char* /*path*/, const struct stat* status, int kind, FTW* /*place*/) {
        bytes += kind == FTW_NS ? 0 : status->st_blocks * 512;
        return 0;
    };
    ::nftw(directory.c_str(), add, 16, FTW_PHYS | FTW_MOUNT);
    return bytes;
}

} // namespace

LimitWatch::LimitWatch(const protocol::Begin& order, WallChoice wall)
    : limits_(order.limits), hasNamespaces_(wall == WallChoice::Namespaces),
      load_(::open("/proc/loadavg", O_RDONLY | O_CLOEXEC)),
      nextLook_(std::chrono::steady_clock::now() + betweenLooks) {
    for (const std::string& path : order.temporaryPlaces) {
        Descriptor directory(::open(path.c_str(), O_PATH | O_CLOEXEC));
        const long long used = bytesInUse(directory);
        if (directory)
            places_.push_back({path, std::move(directory), used});
    }
}

long LimitWatch::tasksOfTheMachine() const {
    return numberInLine(firstLineOf(load_), '/', 0);
}

void LimitWatch::boundProcesses() const {
    // In a user namespace the kernel counts the run alone. Outside one it counts all of the operator's
    // programs, which must keep room to grow.
    const long room = hasNamespaces_ ? limits_.processes / 8 + 8 : limits_.processes + tasksOfTheMachine();
    const auto most = static_cast<rlim_t>(limits_.processes + room);
    rlimit bound{};
    ::getrlimit(RLIMIT_NPROC, &bound);
    bound = {std::min(bound.rlim_cur, most), std::min(bound.rlim_max, most)};
    if (::setrlimit(RLIMIT_NPROC, &bound) != 0)
        throwSystemError("cannot limit the run's processes");
}

int LimitWatch::millisecondsToNextLook() const {
    const auto left =
        std::chrono::ceil<std::chrono::milliseconds>(nextLook_ - std::chrono::steady_clock::now());
    return std::max(0, static_cast<int>(left.count()));
}

bool LimitWatch::isFull(const Place& place) const {
    const long long limit = static_cast<long long>(limits_.temporaryMebibytes) << 20;
    // A tool that is refused a write often removes its file at once, so nearly full counts where the kernel
    // refuses.
    if (hasNamespaces_)
        return bytesInUse(place.directory) >= limit - limit / 10;
    return bytesInUse(place.directory) - place.usedAtStart > limit / 2 && bytesBeneath(place.path) > limit;
}

std::optional<protocol::ReachedLimit> LimitWatch::look(bool atOnce) {
    if (!atOnce && millisecondsToNextLook() > 0)
        return std::nullopt;
    const std::clock_t before = std::clock();
    std::optional<protocol::ReachedLimit> reached;
    // The machine's count is the cheap one, and the run's cannot be higher.
    const long everyTask = tasksOfTheMachine();
    if ((everyTask == 0 || everyTask > limits_.processes) && tasksOfTheRun() > limits_.processes) {
        reached = {.endsTheRun = true};
    } else if (const auto full =
                   std::ranges::find_if(places_, [this](const Place& place) { return isFull(place); });
               full != places_.end()) {
        reached = {.place = full->path, .endsTheRun = !hasNamespaces_};
        places_.erase(full);
    }
    // Where a look is costly, looking takes no more than a fiftieth of one processor.
    const std::chrono::microseconds cost((std::clock() - before) * 1'000'000 / CLOCKS_PER_SEC);
    nextLook_ =
        std::chrono::steady_clock::now() + std::max<std::chrono::microseconds>(betweenLooks, 50 * cost);
    return reached;
}

} // namespace grantscope
