#include "engine/sandbox/supervise/mask_keeper.h"

#include "engine/base/paths.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <sys/inotify.h>
#include <sys/stat.h>

namespace grantscope {
namespace {

// Closing an inotify descriptor takes the kernel some 10 ms, which a run that ends at once is spared.
constexpr std::chrono::milliseconds beforeWatching{20};
constexpr int directoriesAtOnce = 64;

std::string stampOfCovered(const std::string& path) {
    struct stat status {};
    if (::lstat(path.c_str(), &status) != 0)
        return {};
    // A new file often gets the number of the one that was just removed.
    return std::to_string(status.st_ino) + ' ' +
           (S_ISDIR(status.st_mode) ? "" : std::to_string(status.st_ctim.tv_nsec));
}

// Whether the run sees the host's own directory, and with it whatever comes to lie there.
bool isMountedWhole(const Policy& policy, const std::string& directory) {
    const RuleNode& node = policy.tree().nearest(directory);
    return policy.judgeReal(directory, Access::Read).admitted() && !node.standing.isPrivate &&
           !(node.split && node.path == directory) && !node.standing.isLayered();
}

} // namespace

MaskKeeper::MaskKeeper(const PreparedRun& run) : run_(run) {
    const Policy& policy = *run.policy;
    for (const Rule& rule : policy.rules()) {
        if (!rule.denies() || !rule.inForce())
            continue;
        if (rule.isPattern())
            patterns_.push_back(&rule);
        else if (rule.kind == RuleKind::Deny || (rule.state == RuleState::Active && !rule.waits &&
                                                 policy.writeRuleOver(rule.real) != nullptr))
            guard(rule.real);
    }
    for (const Graft& graft : run.plan.grafts)
        if (graft.kind == Graft::Kind::Text)
            guard(graft.target);
    for (const Mount& mount : run.plan.mounts.mounts)
        if (mount.file == FileKind::Directory &&
            (mount.kind == MountKind::ReadOnly || mount.kind == MountKind::Writable) &&
            mayHoldMatch(mount.path))
            tops_.push_back(mount.path);
}

void MaskKeeper::guard(const std::string& path) {
    const Policy& policy = *run_.policy;
    std::string top = parentPath(path);
    if (!isMountedWhole(policy, top))
        return;
    // The nearest directory that exists. An absent one in a split directory stays refused without our help.
    std::vector<std::string> ways{top};
    while (fileKind(top) == FileKind::Absent)
        ways.push_back(top = parentPath(top));
    if (!isMountedWhole(policy, top))
        return;
    while (top != "/" && isMountedWhole(policy, parentPath(top)))
        ways.push_back(top = parentPath(top));
    ways_.insert(ways.begin(), ways.end());
    tops_.push_back(top);
    guarded_.emplace(path, stampOfCovered(path));
}

bool MaskKeeper::mayHoldMatch(const std::string& directory) const {
    return std::ranges::any_of(patterns_, [&directory](const Rule* pattern) {
        return isWithin(pattern->patternBase(), directory) || pattern->mayMatchBeneath(directory);
    });
}

void MaskKeeper::start() {
    if (!tops_.empty())
        startsAt_ = std::chrono::steady_clock::now() + beforeWatching;
}

void MaskKeeper::watch(PollSet& set) {
    set.add(events_.get(), [this] { hasEvents_ = true; });
}

Deadline MaskKeeper::deadline() const {
    return toEnter_.empty() ? startsAt_ : std::chrono::steady_clock::now();
}

std::optional<protocol::Attach> MaskKeeper::advance() {
    if (startsAt_ && std::chrono::steady_clock::now() >= *startsAt_) {
        startsAt_.reset();
        events_ = Descriptor(::inotify_init1(IN_NONBLOCK | IN_CLOEXEC));
        const std::set<std::string> tops(tops_.begin(), tops_.end());
        toEnter_.assign(tops.begin(), tops.end());
    }
    if (std::exchange(hasEvents_, false))
        readEvents();
    for (int left = directoriesAtOnce; left > 0 && !toEnter_.empty(); --left) {
        const std::string directory = std::move(toEnter_.front());
        toEnter_.pop_front();
        enter(directory);
    }
    if (awaitsAnswer_ || (order_.mounts.empty() && order_.grafts.empty()))
        return std::nullopt;
    awaitsAnswer_ = true;
    return std::exchange(order_, {.id = orderId});
}

void MaskKeeper::takeAnswer(const std::string& problem) {
    awaitsAnswer_ = false;
    if (!problem.empty())
        warn("a denied file could not be hidden again: " + problem);
}

void MaskKeeper::warn(std::string warning) {
    if (!std::exchange(warned_, true))
        warning_ = std::move(warning);
}

void MaskKeeper::readEvents() {
    std::array<char, 65536> buffer;
    const ssize_t size = ::read(events_.get(), buffer.data(), buffer.size());
    inotify_event event{};
    for (ssize_t at = 0; at < size; at += static_cast<ssize_t>(sizeof event + event.len)) {
        std::memcpy(&event, buffer.data() + at, sizeof event);
        const auto directory = watched_.find(event.wd);
        if ((event.mask & IN_Q_OVERFLOW) != 0) {
            watched_.clear();
            toEnter_.assign(tops_.begin(), tops_.end());
        } else if (directory != watched_.end() && (event.mask & IN_IGNORED) != 0) {
            watched_.erase(directory);
        } else if (directory != watched_.end() && event.len > 0) {
            const std::string path = joinPath(directory->second, buffer.data() + at + sizeof event);
            if (const auto known = guarded_.find(path); known != guarded_.end())
                known->second.clear(); // whatever is there now is new
            const std::size_t queued = toEnter_.size();
            examine(path);
            if (toEnter_.size() > queued) // before the rest of a long first search
                std::rotate(toEnter_.begin(), toEnter_.end() - 1, toEnter_.end());
        }
    }
}

void MaskKeeper::enter(const std::string& directory) {
    const int watch = ::inotify_add_watch(events_.get(), directory.c_str(),
                                          IN_CREATE | IN_MOVED_TO | IN_ONLYDIR | IN_DONT_FOLLOW);
    if (watch < 0 && (!events_ || errno == ENOSPC))
        warn("a denied file that appears or is replaced in " + run_.policy->machine().abbreviate(directory) +
             " will not be hidden again in this run: raise fs.inotify.max_user_watches and "
             "max_user_instances");
    if (watch < 0 || std::exchange(watched_[watch], directory) == directory)
        return;
    if (mayHoldMatch(directory)) {
        for (const DirectoryEntry& entry : tryListDirectory(directory).value_or(DirectoryEntries()))
            examine(joinPath(directory, entry.name));
        return;
    }
    const std::string prefix = directory + '/';
    for (auto each = guarded_.lower_bound(prefix); each != guarded_.end() && each->first.starts_with(prefix);
         ++each)
        if (parentPath(each->first) == directory)
            examine(each->first);
    for (auto way = ways_.lower_bound(prefix); way != ways_.end() && way->starts_with(prefix); ++way)
        if (parentPath(*way) == directory)
            toEnter_.push_back(*way);
}

void MaskKeeper::examine(const std::string& path) {
    const Policy& policy = *run_.policy;
    const auto matches = [&path](const Rule* pattern) { return pattern->covers(path); };
    const bool isGuarded = guarded_.contains(path) || (std::ranges::any_of(patterns_, matches) &&
                                                       isMountedWhole(policy, parentPath(path)));
    if (!isGuarded && !ways_.contains(path) && !mayHoldMatch(path))
        return;
    const FileKind kind = fileKind(path);
    if (kind == FileKind::Absent || kind == FileKind::Unknown)
        return;
    if (const std::string stamp = stampOfCovered(path);
        isGuarded && std::exchange(guarded_[path], stamp) != stamp)
        cover(path, kind);
    if (kind == FileKind::Directory && isMountedWhole(policy, path))
        toEnter_.push_back(path);
}

void MaskKeeper::cover(const std::string& path, FileKind kind) {
    const auto copy = std::ranges::find(run_.plan.grafts, path, &Graft::target);
    const bool hasCopy = copy != run_.plan.grafts.end() && copy->kind == Graft::Kind::Text;
    if (hasCopy && kind == FileKind::Regular)
        order_.grafts.push_back(*copy);
    else if (hasCopy || !run_.policy->judgeReal(path, Access::Read).admitted())
        order_.mounts.push_back({MountKind::Mask, path, kind});
    else if (kind == FileKind::Regular) // a directory's mount would cover the masks in it
        order_.mounts.push_back({MountKind::ReadOnly, path, kind});
}

} // namespace grantscope
