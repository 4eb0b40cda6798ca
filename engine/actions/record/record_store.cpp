#include "engine/actions/record/record_store.h"

#include "engine/actions/held_changes.h"
#include "engine/base/files.h"
#include "engine/base/paths.h"

#include <algorithm>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <thread>

namespace grantscope {
namespace {

constexpr std::string_view keptFolderName = "kept";
constexpr std::size_t storedListLimit = 2048 * mebibyte;

Descriptor lockRecord(const ProjectState& project, const std::string& folder, ProgressPacer& progress) {
    Descriptor held(::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
    if (!held) {
        project.makeFolder(folder);
        held = Descriptor(::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
    }
    while (!held || ::flock(held.get(), LOCK_EX | LOCK_NB) != 0) {
        if (errno != EWOULDBLOCK)
            throwSystemError("cannot lock " + folder);
        progress.report([] { return "waiting for another run to finish with the record"; });
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    return held;
}

bool isLockedByAnother(const std::string& path) {
    const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
    return file && ::flock(file.get(), LOCK_SH | LOCK_NB) != 0;
}

} // namespace

RecordStore::RecordStore(const ProjectState& project, const RecordLimits& limits, ProgressPacer& progress)
    : project_(project), limits_(limits), folder_(folderOf(project)),
      lock_(lockRecord(project, folder_, progress)), contents_(folder_, limits.packBytes) {}

std::string RecordStore::folderOf(const ProjectState& project) {
    return joinPath(project.directory(), keptFolderName);
}

std::string RecordStore::path(std::string_view name) const {
    return joinPath(folder_, name);
}

void RecordStore::save(std::string_view name, std::string_view bytes) const {
    if (rlimit largest{}; ::getrlimit(RLIMIT_FSIZE, &largest) == 0 && bytes.size() > largest.rlim_cur)
        throw Error("cannot write " + path(name) + ": it is larger than `ulimit -f` allows");
    const std::string draft = path("draft");
    const Descriptor file(::open(draft.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, S_IRUSR | S_IWUSR));
    if (file && writeAll(file.get(), bytes) && ::rename(draft.c_str(), path(name).c_str()) == 0)
        return;
    const int cause = errno;
    ::unlink(draft.c_str());
    errno = cause;
    throwSystemError("cannot write " + path(name));
}

void RecordStore::remove(std::string_view name) const {
    ::unlink(path(name).c_str());
}

std::optional<WorkspaceSnapshot> RecordStore::snapshot(std::string_view name) const {
    return decodeSnapshot(readRegularFile(path(name), storedListLimit).value_or(""));
}

std::vector<std::string> RecordStore::runsWith(std::string_view suffix) const {
    std::vector<std::string> ids;
    for (const DirectoryEntry& entry : listDirectory(folder_))
        if (entry.name.ends_with(suffix))
            ids.push_back(entry.name.substr(0, entry.name.size() - suffix.size()));
    return ids;
}

bool RecordStore::isUnderWay(const std::string& id) const {
    return isLockedByAnother(path(id + ".begun"));
}

// The log goes last, so that after a kill the run is found and dropped again.
void RecordStore::drop(const std::string& id) const {
    remove(id + ".changes");
    remove(id + ".undone");
    project_.removeRun(id);
}

void RecordStore::enforceLimits() {
    // Runs that changed nothing must not push out those that can be undone.
    const std::vector<std::string> ids = project_.runIds();
    std::vector<std::string> changing =
        ids.size() > limits_.runs ? runsWith(".changes") : std::vector<std::string>();
    changing.erase(changing.begin(),
                   changing.end() - static_cast<std::ptrdiff_t>(std::min(changing.size(), limits_.runs)));
    for (std::size_t i = limits_.runs; i < ids.size(); ++i)
        if (!std::ranges::binary_search(changing, ids[i]))
            drop(ids[i]);
    if (!contents_.startedPack())
        return;
    reclaim();
    changing = runsWith(".changes");
    for (std::size_t i = 0; i + 1 < changing.size() && contents_.bytesOnDisk() > limits_.historyBytes; ++i) {
        drop(changing[i]);
        reclaim();
    }
    reclaimOtherWorkspaces();
}

void RecordStore::reclaim() {
    std::vector<FileStatus> needed;
    const auto need = [&needed](const FileState& file) {
        if (file.content.pack != 0)
            needed.push_back(file);
    };
    // What cannot be read now may be readable later, so nothing is freed meanwhile.
    for (const DirectoryEntry& entry : listDirectory(folder_)) {
        if (entry.name == "index" || entry.name.ends_with(".before")) {
            const WorkspaceSnapshot stored =
                decodeSnapshot(readFile(path(entry.name), storedListLimit)).value_or(WorkspaceSnapshot());
            for (const PathState& each : stored.entries)
                need(each.state);
        } else if (entry.name.ends_with(".changes")) {
            const RunChanges stored =
                decodeChanges(readFile(path(entry.name), storedListLimit)).value_or(RunChanges());
            for (const FileChange& change : stored.files) {
                need(change.before);
                need(change.after);
            }
        }
    }
    contents_.reclaimAllBut(std::move(needed));
}

// Without this, workspaces that were deleted long ago would hold their space for good.
void RecordStore::reclaimOtherWorkspaces() const {
    const std::string home = parentPath(project_.directory());
    std::multimap<std::time_t, std::string> byLastUse;
    std::uint64_t total = contents_.bytesOnDisk();
    for (const DirectoryEntry& entry : listDirectory(home)) {
        const std::string other = joinPath(joinPath(home, entry.name), keptFolderName);
        if (struct stat status{}; other != folder_ && ::stat(other.c_str(), &status) == 0) {
            byLastUse.emplace(status.st_mtime, other);
            total += ContentStore(other).bytesOnDisk();
        }
    }
    for (const auto& [time, other] : byLastUse) {
        if (total <= limits_.allWorkspacesBytes)
            return;
        const Descriptor held(::open(other.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
        if (!held || ::flock(held.get(), LOCK_EX | LOCK_NB) != 0 ||
            std::ranges::any_of(listDirectory(other), [&folder = other](const DirectoryEntry& entry) {
                return entry.name.ends_with(".begun") && isLockedByAnother(joinPath(folder, entry.name));
            }))
            continue;
        ContentStore contents(other);
        total -= std::min(total, contents.bytesOnDisk());
        ::unlink(joinPath(other, "index").c_str());
        contents.reclaimAllBut({});
    }
}

RunChanges readRunChanges(const ProjectState& project, const std::string& id) {
    const std::string file = joinPath(RecordStore::folderOf(project), id + ".changes");
    std::optional<RunChanges> changes =
        fileKind(file) == FileKind::Absent ? RunChanges() : decodeChanges(readFile(file, storedListLimit));
    if (!changes)
        throw Error(file + ": the list of this run's changes is damaged");
    addHeldChanges(project, id, *changes);
    return std::move(*changes);
}

} // namespace grantscope
