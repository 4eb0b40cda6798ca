#include "engine/actions/record/snapshots.h"

#include "engine/actions/record/workspace_scan.h"
#include "engine/base/paths.h"
#include "engine/base/resolve.h"
#include "engine/policy/git/repository.h"

#include <algorithm>
#include <fcntl.h>
#include <fmt/format.h>
#include <unordered_set>

namespace grantscope {
namespace {

RecordedPlaces placesUnder(const Policy& policy, const std::string& eventFile) {
    RecordedPlaces places{.workspace = realPath(policy.workspace().value()), .eventFile = eventFile};
    if (const std::optional<Repository> repository = findRepository(policy.machine(), places.workspace)) {
        places.ownGitDirectory = repository->gitDirectory;
        const std::string& common = repository->commonDirectory;
        if (!isWithin(common, places.workspace) && !isWithin(places.workspace, common) &&
            policy.writeRuleOver(joinPath(common, "refs")) != nullptr)
            places.outerRepository = common;
    }
    return places;
}

bool differs(const FileState& before, const FileState& after) {
    if (before.mode != after.mode || before.target != after.target)
        return true;
    if (!before.isRegular())
        return false;
    if (before.isKept() && after.isKept())
        return before.size != after.size || (before.size > 0 && before.content != after.content);
    return !before.hasStampOf(after);
}

struct FileToKeep {
    PathState* file;
    const FileState* earlier;
};

} // namespace

Descriptor openRecordedFile(const PathState& file, OpenedModes& modes) {
    if ((file.state.mode & S_IRUSR) == 0)
        modes.open(file.path, S_IRUSR);
    Descriptor opened = openThroughNoLink(file.path, O_RDONLY | O_NONBLOCK | O_NOCTTY);
    if (struct stat status{}; !opened || ::fstat(opened.get(), &status) != 0 || !S_ISREG(status.st_mode))
        return {};
    return opened;
}

void SnapshotTaker::keepContents(WorkspaceSnapshot& now, const WorkspaceSnapshot& earlier, OpenedModes& modes,
                                 const Denial& isDenied) {
    ContentStore& contents = store_.contents();
    SnapshotLookup known(earlier);
    std::vector<FileToKeep> pending;
    std::uint64_t keptBytes = 0;
    std::uint64_t pendingBytes = 0;
    for (PathState& entry : now.entries) {
        FileState& state = entry.state;
        const FileState& was = known[entry.path];
        if (!state.isRegular() || !state.isKept())
            continue;
        if (was.settled != 0 && state.hasStampOf(was) && contents.holds(was)) {
            state.content = was.content;
            keptBytes += state.size;
        } else if (isDenied(entry.path)) {
            state.keeping = Keeping::Denied;
        } else if (state.size > limits_.fileBytes) {
            state.keeping = Keeping::TooLarge;
        } else {
            pending.push_back({&entry, &was});
            pendingBytes += state.size;
        }
    }
    if (pending.empty())
        return;

    std::uint64_t room = contents.room();
    if (pendingBytes > room || keptBytes + pendingBytes > limits_.workspaceBytes)
        std::ranges::stable_sort(pending, {}, [](const FileToKeep& each) { return each.file->state.size; });
    std::uint64_t doneBytes = 0;
    std::size_t doneFiles = 0;
    const auto advance = [&](std::size_t bytes) {
        doneBytes += bytes;
        progress_.report([&] {
            return fmt::format("keeping a copy for undo: {} of {} files, {} of {} MiB", doneFiles,
                               pending.size(), doneBytes / mebibyte, pendingBytes / mebibyte);
        });
    };
    for (const auto& [entry, was] : pending) {
        FileState& state = entry->state;
        const Descriptor file = openRecordedFile(*entry, modes);
        if (!file) {
            state.keeping = Keeping::Unreadable;
        } else if (state.size == was->size && contents.holds(*was) &&
                   contents.hasSameBytes(*was, file.get())) {
            state.content = was->content;
            doneBytes += state.size;
        } else if (keptBytes + state.size > limits_.workspaceBytes) {
            state.keeping = Keeping::TooLarge;
        } else if (state.size > room) {
            state.keeping = Keeping::NoRoom;
        } else {
            contents.add(file.get(), state, advance);
            room -= state.size;
        }
        keptBytes += state.isKept() ? state.size : 0;
        ++doneFiles;
        advance(0);
    }
}

WorkspaceSnapshot SnapshotTaker::before(const Policy& policy, const std::string& eventFile) {
    const WorkspaceSnapshot index = store_.snapshot("index").value_or(WorkspaceSnapshot());
    // What a run cannot touch needs no copy, and a secret is better off without one.
    const Denial isDenied = [&policy](const std::string& path) {
        const Ruling reading = policy.judgeReal(path, Access::Read);
        return !reading.admitted() && isDenial(reading.reason);
    };
    std::unordered_set<std::string_view> wasKept;
    for (const PathState& entry : index.entries)
        if (entry.state.isDirectory() && entry.state.isKept() && entry.state.size > 0)
            wasKept.emplace(entry.path);
    // A directory that was kept stays so. Otherwise a run could drop a `pyvenv.cfg` into `src`, and the next
    // could remove it for good.
    const ScanRules rules{.decide = [&](const std::string& directory) -> std::optional<Keeping> {
                              if (isDenied(directory))
                                  return Keeping::Denied;
                              return wasKept.contains(directory) ? std::optional(Keeping::Kept)
                                                                 : std::nullopt;
                          },
                          .stateHome = realPath(machine_.ownHome(XdgHome::State)),
                          .entryLimit = limits_.entries};
    OpenedModes modes(store_.modesJournal());
    WorkspaceSnapshot now = scanWorkspace(placesUnder(policy, eventFile), rules, modes, progress_);
    keepContents(now, index, modes, isDenied);
    if (now != index)
        store_.save("index", encodeSnapshot(now));
    return now;
}

RunChanges SnapshotTaker::changesSince(const WorkspaceSnapshot& start, std::int64_t began) {
    RunChanges changes{.places = start.places, .ended = fileTimeNow()};
    std::unordered_map<std::string_view, Keeping> decided;
    for (const PathState& entry : start.entries)
        if (entry.state.isDirectory() || entry.state.keeping == Keeping::Denied)
            decided.emplace(entry.path, entry.state.keeping);
    // Each directory is treated as it was at the start, or its files would seem to have come or gone.
    const auto decide = [&decided](const std::string& path) {
        const auto found = decided.find(path);
        return found == decided.end() ? std::nullopt : std::optional(found->second);
    };
    OpenedModes modes(store_.modesJournal());
    WorkspaceSnapshot now =
        scanWorkspace(start.places, {decide, realPath(machine_.ownHome(XdgHome::State)), limits_.entries},
                      modes, progress_);
    keepContents(now, start, modes,
                 [&decide](const std::string& path) { return decide(path) == Keeping::Denied; });

    SnapshotLookup atStart(start);
    std::size_t stillThere = 0;
    for (const auto& [path, after] : now.entries) {
        const FileState& before = atStart[path];
        stillThere += before.exists() ? 1 : 0;
        if (before.keeping != Keeping::Denied &&
            (differs(before, after) ||
             (after.isDirectory() && !after.isKept() && treeChangedSince(path, began))))
            changes.files.push_back({path, before, after});
    }
    SnapshotLookup atEnd(now);
    for (std::size_t i = 0; stillThere < start.entries.size() && i < start.entries.size(); ++i)
        if (const auto& [path, before] = start.entries[i];
            !atEnd[path].exists() && before.keeping != Keeping::Denied)
            changes.files.push_back({path, before, {}});
    std::ranges::sort(changes.files, comesBeforeInTree, &FileChange::path);
    if (now != start)
        store_.save("index", encodeSnapshot(now));
    return changes;
}

} // namespace grantscope
