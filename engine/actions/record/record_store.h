#pragma once

#include "engine/actions/project_state.h"
#include "engine/actions/record/content_store.h"
#include "engine/actions/record/opened_modes.h"
#include "engine/actions/record/progress_pacer.h"

namespace grantscope {

/// The private folder with what a workspace's record keeps, locked for as long as this lives:
///
///     index        the latest snapshot, which spares reading the files that have not changed
///     N.pack       contents
///     modes        the journal of OpenedModes
///     ID.begun     the log of a run that has not ended; its process holds a lock on it
///     ID.before    the snapshot from that run's start
///     ID.changes   what an ended run changed, if anything
///     ID.undone    its UndoneMarks
///
/// Nothing here is synced to disk. Each file appears whole or not at all, and contents have checksums.
class RecordStore {
public:
    /// Makes the folder, and waits for any other holder. Throws on failure.
    RecordStore(const ProjectState& project, const RecordLimits& limits, ProgressPacer& progress);

    static std::string folderOf(const ProjectState& project);

    std::string path(std::string_view name) const;
    ContentStore& contents() { return contents_; }
    std::string modesJournal() const { return path("modes"); }

    /// Writes a file here, or at an absolute path on the same file system, all at once.
    void save(std::string_view name, std::string_view bytes) const;
    void remove(std::string_view name) const;

    /// Nothing if it is missing or damaged.
    std::optional<WorkspaceSnapshot> snapshot(std::string_view name) const;

    /// The runs that have a file with this suffix, oldest first.
    std::vector<std::string> runsWith(std::string_view suffix) const;
    bool isUnderWay(const std::string& id) const;

    /// Drops the runs that are past the limits, and frees the space that nothing needs.
    void enforceLimits();

private:
    void drop(const std::string& id) const;
    void reclaim();
    void reclaimOtherWorkspaces() const;

    const ProjectState& project_;
    RecordLimits limits_;
    std::string folder_;
    Descriptor lock_;
    ContentStore contents_;
};

/// What the run changed; no files if it changed none. It needs no lock. Throws if the list is damaged.
RunChanges readRunChanges(const ProjectState& project, const std::string& id);

} // namespace grantscope
