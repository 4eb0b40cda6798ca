#include "engine/actions/record/file_state.h"

#include "engine/base/paths.h"

#include <algorithm>
#include <chrono>
#include <cstring>

namespace grantscope {
namespace {

// The last byte of each is the format's number.
constexpr std::uint64_t workspaceFormat = 0x6773'736e'6170'0001;
constexpr std::uint64_t changesFormat = 0x6773'6368'6e67'0001;

static_assert(sizeof(FileStatus) == 72 && std::has_unique_object_representations_v<FileStatus>);

std::int64_t nanosecondsOf(const timespec& time) {
    constexpr std::int64_t latestSecond = 9'000'000'000; // more would overflow
    return std::clamp<std::int64_t>(time.tv_sec, -latestSecond, latestSecond) * 1'000'000'000 + time.tv_nsec;
}

struct StateWriter {
    std::string bytes;

    template <typename Plain>
    void plain(const Plain& value) {
        bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
    }
    void text(const std::string& value) {
        plain(static_cast<std::uint32_t>(value.size()));
        bytes += value;
    }
    void state(const FileState& value) {
        plain<FileStatus>(value);
        text(value.target);
    }
    void places(const RecordedPlaces& value) {
        for (const std::string* each :
             {&value.workspace, &value.outerRepository, &value.ownGitDirectory, &value.eventFile})
            text(*each);
    }
};

struct StateReader {
    std::string_view bytes;
    bool damaged = false;

    std::string_view take(std::size_t size) {
        damaged = damaged || size > bytes.size();
        const std::string_view taken = bytes.substr(0, damaged ? 0 : size);
        bytes.remove_prefix(taken.size());
        return taken;
    }
    template <typename Plain>
    Plain plain() {
        Plain value{};
        if (const std::string_view taken = take(sizeof value); !damaged)
            std::memcpy(&value, taken.data(), sizeof value);
        return value;
    }
    std::size_t count() {
        const auto number = plain<std::uint64_t>();
        damaged = damaged || number > bytes.size() / sizeof(FileStatus);
        return damaged ? 0 : number;
    }
    std::string text() { return std::string(take(plain<std::uint32_t>())); }
    std::string path() {
        std::string value = text();
        damaged = damaged || !value.starts_with('/');
        return value;
    }
    FileState state() { return {plain<FileStatus>(), text()}; }
    RecordedPlaces places() { return {path(), text(), text(), text()}; }
    bool readWhole() const { return !damaged && bytes.empty(); }
};

} // namespace

std::string_view whyNotKept(Keeping keeping) {
    switch (keeping) {
    case Keeping::Kept:
        return "";
    case Keeping::Rebuildable:
        return "it can be rebuilt";
    case Keeping::Denied:
        return "it is denied";
    case Keeping::TooLarge:
        return "it is past the limit on size";
    case Keeping::TooMany:
        return "it is past the limit on the number of files";
    case Keeping::NoRoom:
        return "the disk is too full";
    case Keeping::Unreadable:
        return "it cannot be read";
    case Keeping::Later:
        return "it was changed again after the run";
    }
    return "its record is damaged";
}

FileState FileState::of(const struct stat& status) {
    FileState state;
    state.mode = status.st_mode;
    state.owner = status.st_uid;
    state.group = status.st_gid;
    if (state.isDirectory())
        return state; // its times only echo what happens to its entries
    state.inode = status.st_ino;
    state.size = static_cast<std::uint64_t>(status.st_size);
    state.modified = nanosecondsOf(status.st_mtim);
    state.changed = nanosecondsOf(status.st_ctim);
    return state;
}

std::int64_t fileTimeNow() {
    return std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count();
}

const FileState& SnapshotLookup::operator[](std::string_view path) {
    static const FileState absent;
    if (next_ < entries_.size() && entries_[next_].path == path)
        return entries_[next_++].state;
    if (positions_.empty()) {
        positions_.reserve(entries_.size());
        for (std::size_t i = 0; i < entries_.size(); ++i)
            positions_.emplace(entries_[i].path, i);
    }
    const auto found = positions_.find(path);
    if (found == positions_.end())
        return absent;
    next_ = found->second + 1;
    return entries_[found->second].state;
}

std::string_view nameOf(ChangeKind kind) {
    return kind == ChangeKind::Added ? "added" : kind == ChangeKind::Removed ? "removed" : "changed";
}

std::string_view RunChanges::repositoryOf(std::string_view path) const {
    if (!places.outerRepository.empty() && isWithin(path, places.outerRepository))
        return path.substr(0, places.outerRepository.size());
    constexpr std::string_view name = "/.git";
    for (std::size_t at = path.find(name, places.workspace.size()); at != std::string_view::npos;
         at = path.find(name, at + 1))
        if (const std::size_t end = at + name.size(); end == path.size() || path[end] == '/')
            return path.substr(0, end);
    return {};
}

std::string encodeSnapshot(const WorkspaceSnapshot& snapshot) {
    StateWriter writer;
    writer.plain(workspaceFormat);
    writer.places(snapshot.places);
    writer.plain<std::uint64_t>(snapshot.entries.size());
    for (const PathState& entry : snapshot.entries) {
        writer.text(entry.path);
        writer.state(entry.state);
    }
    return std::move(writer.bytes);
}

std::optional<WorkspaceSnapshot> decodeSnapshot(std::string_view bytes) {
    StateReader reader{bytes};
    if (reader.plain<std::uint64_t>() != workspaceFormat)
        return std::nullopt;
    WorkspaceSnapshot snapshot{.places = reader.places()};
    const std::size_t count = reader.count();
    snapshot.entries.reserve(count);
    while (snapshot.entries.size() < count)
        snapshot.entries.push_back({reader.path(), reader.state()});
    return reader.readWhole() ? std::optional(std::move(snapshot)) : std::nullopt;
}

std::string encodeChanges(const RunChanges& changes) {
    StateWriter writer;
    writer.plain(changesFormat);
    writer.places(changes.places);
    writer.plain(changes.ended);
    writer.plain<std::uint64_t>(changes.files.size());
    for (const FileChange& change : changes.files) {
        writer.text(change.path);
        writer.state(change.before);
        writer.state(change.after);
    }
    return std::move(writer.bytes);
}

std::optional<RunChanges> decodeChanges(std::string_view bytes) {
    StateReader reader{bytes};
    if (reader.plain<std::uint64_t>() != changesFormat)
        return std::nullopt;
    RunChanges changes{.places = reader.places(), .ended = reader.plain<std::int64_t>()};
    for (const std::size_t count = reader.count(); changes.files.size() < count;)
        changes.files.push_back({reader.path(), reader.state(), reader.state()});
    return reader.readWhole() ? std::optional(std::move(changes)) : std::nullopt;
}

} // namespace grantscope
