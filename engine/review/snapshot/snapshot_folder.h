#pragma once

#include "engine/review/snapshot/machine_snapshot.h"

#include <stop_token>

// Snapshots that other people made. One that cannot be used is named, and never keeps the others from
// showing.
namespace grantscope {

constexpr std::size_t snapshotFolderFileLimit = 20'000;
constexpr std::size_t snapshotFolderSizeLimit = 512 * mebibyte;

struct FiledSnapshot {
    std::string file; ///< its base name
    MachineSnapshot snapshot;
};

struct SkippedSnapshot {
    std::string file; ///< its base name
    std::string cause;

    /// `file: cause`
    std::string sentence() const { return file + ": " + cause; }
};

struct SnapshotFolder {
    std::string directory;
    std::vector<std::vector<FiledSnapshot>> machines; ///< each one's snapshots, the oldest first
    std::vector<SkippedSnapshot> skipped;             ///< by name

    std::size_t snapshotCount() const;
};

/// Reads each `.json` file and each other file that begins like a snapshot. It passes over hidden names,
/// follows no link and enters no folder. Throws if the directory cannot be listed or has too many entries.
SnapshotFolder readSnapshotFolder(const std::string& directory, std::time_t now,
                                  const std::stop_token& stop = {});

/// The same for files that the operator has named, which may be links.
SnapshotFolder readSnapshotFiles(const std::vector<std::string>& files, std::time_t now,
                                 const std::stop_token& stop = {});

/// Whether a directory is meant as one, rather than as a workspace in which a snapshot was saved.
bool looksLikeSnapshotFolder(const std::string& directory);

} // namespace grantscope
