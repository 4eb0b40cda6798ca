#pragma once

#include "engine/sandbox/held/held_store.h"

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <sys/stat.h>
#include <unordered_map>
#include <vector>

// What the record knows of a workspace's files, and the form in which that is stored.
namespace grantscope {

/// Whether the record has the content of a file, or of a directory's tree. The numbers are stored.
enum class Keeping : std::uint16_t {
    Kept = 0,
    Rebuildable = 1,
    Denied = 2, ///< the run could neither read nor change it
    TooLarge = 3,
    TooMany = 4,
    NoRoom = 5,
    Unreadable = 6,
    Later = 7, ///< it was changed after a killed run, before that run's record could be finished
};

/// Such as `it can be rebuilt`.
std::string_view whyNotKept(Keeping keeping);

/// Where a file's bytes lie in the ContentStore. All zero for an empty file.
struct ContentPlace {
    std::uint64_t pack = 0;
    std::uint64_t offset = 0;
    std::uint64_t checksum = 0;

    bool operator==(const ContentPlace&) const = default;
};

/// Stored byte for byte, so a change of its layout needs a new format number.
struct FileStatus {
    std::uint32_t mode = 0; ///< with the file's type; 0 where nothing is
    std::uint32_t owner = 0;
    std::uint32_t group = 0;
    Keeping keeping = Keeping::Kept;
    /// 1 if the file was old enough when examined that any later write must give it a new change time.
    std::uint16_t settled = 0;
    std::uint64_t inode = 0;
    std::uint64_t size = 0;    ///< of a directory, the number of its entries
    std::int64_t modified = 0; ///< in nanoseconds since 1970
    std::int64_t changed = 0;
    ContentPlace content;

    bool operator==(const FileStatus&) const = default;
};

struct FileState : FileStatus {
    std::string target; ///< of a link

    static FileState of(const struct stat& status);

    bool exists() const { return mode != 0; }
    bool isDirectory() const { return S_ISDIR(mode); }
    bool isRegular() const { return S_ISREG(mode); }
    bool isLink() const { return S_ISLNK(mode); }
    bool isKept() const { return keeping == Keeping::Kept; }
    mode_t permissions() const { return mode & ALLPERMS; }

    /// The change time counts too, since it shows an edit whose size and modification time were put back.
    bool hasStampOf(const FileState& other) const {
        return mode == other.mode && inode == other.inode && size == other.size &&
               modified == other.modified && changed == other.changed;
    }

    bool operator==(const FileState&) const = default;
};

/// Now, as FileStatus counts time.
std::int64_t fileTimeNow();

/// The trees that a workspace's record covers. Every path is real.
struct RecordedPlaces {
    std::string workspace;
    std::string outerRepository; ///< the Git directory, where that lies outside the workspace
    std::string ownGitDirectory; ///< the one with this workspace's HEAD and index
    std::string eventFile;       ///< written by us during the run, and so no change of the run's

    bool operator==(const RecordedPlaces&) const = default;
};

struct PathState {
    std::string path; ///< absolute
    FileState state;

    bool operator==(const PathState&) const = default;
};

/// The recorded trees at one moment. A directory comes before its entries.
struct WorkspaceSnapshot {
    RecordedPlaces places;
    std::vector<PathState> entries;

    bool operator==(const WorkspaceSnapshot&) const = default;
};

/// Finds paths in a snapshot, which must outlive it. Asking in the snapshot's own order needs no table.
class SnapshotLookup {
public:
    explicit SnapshotLookup(const WorkspaceSnapshot& snapshot) : entries_(snapshot.entries) {}

    /// A state that does not exist, for a path that is not there.
    const FileState& operator[](std::string_view path);

private:
    const std::vector<PathState>& entries_;
    std::size_t next_ = 0;
    std::unordered_map<std::string_view, std::size_t> positions_;
};

enum class ChangeKind { Added, Changed, Removed };

std::string_view nameOf(ChangeKind kind);

struct FileChange {
    std::string path; ///< absolute
    FileState before;
    FileState after;

    ChangeKind kind() const {
        return !before.exists() ? ChangeKind::Added
               : after.exists() ? ChangeKind::Changed
                                : ChangeKind::Removed;
    }
};

/// What differs between the start of a run and its end.
struct RunChanges {
    RecordedPlaces places;
    std::int64_t ended = 0;
    std::vector<FileChange> files; ///< in the order of comesBeforeInTree
    /// These never reached the workspace, and are stored apart from the record.
    std::vector<HeldChange> held;
    std::string id; ///< the run's, even if it has no record

    /// The Git directory that is or holds the path; empty for any other path.
    std::string_view repositoryOf(std::string_view path) const;
};

std::string encodeSnapshot(const WorkspaceSnapshot& snapshot);
std::string encodeChanges(const RunChanges& changes);

/// These give nothing for damaged bytes.
std::optional<WorkspaceSnapshot> decodeSnapshot(std::string_view bytes);
std::optional<RunChanges> decodeChanges(std::string_view bytes);

} // namespace grantscope
