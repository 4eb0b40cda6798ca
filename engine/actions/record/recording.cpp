#include "engine/actions/record/recording.h"

#include "engine/actions/held_changes.h"
#include "engine/actions/record/change_rows.h"
#include "engine/actions/record/snapshots.h"
#include "engine/base/paths.h"
#include "engine/base/text.h"

#include <condition_variable>
#include <csignal>
#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>

namespace grantscope {
namespace {

// A run's process touches its `.begun` file this often. After a kill, that file's time tells the run's
// changes from those that the operator has made since.
constexpr std::chrono::milliseconds heartbeatInterval{200};
constexpr std::chrono::nanoseconds heartbeatSlack = 3 * heartbeatInterval;

void beatUntilStopped(const std::stop_token& stop, int file) {
    // A signal must interrupt the thread that supervises the run, so this one takes none.
    sigset_t all;
    sigfillset(&all);
    ::pthread_sigmask(SIG_BLOCK, &all, nullptr);
    std::mutex lock;
    std::condition_variable_any wake;
    for (std::unique_lock held(lock);
         !wake.wait_for(held, stop, heartbeatInterval, [&stop] { return stop.stop_requested(); });)
        ::futimens(file, nullptr);
}

std::vector<std::string> warningsAbout(const WorkspaceSnapshot& start) {
    constexpr std::size_t named = 3;
    std::map<Keeping, std::vector<std::string_view>> lacking;
    for (const auto& [path, state] : start.entries)
        if (!state.isKept() && state.keeping != Keeping::Rebuildable && state.keeping != Keeping::Denied)
            lacking[state.keeping].push_back(path);
    std::vector<std::string> lines;
    for (const auto& [keeping, paths] : lacking) {
        std::vector<std::string> names;
        for (std::size_t i = 0; i < std::min(named, paths.size()); ++i)
            names.push_back(nameInWorkspace(paths[i], start.places.workspace));
        lines.push_back(
            fmt::format("changes to {}{} cannot be undone: {}", joinText(names, ", "),
                        paths.size() > named ? fmt::format(" and {} more", paths.size() - named) : "",
                        whyNotKept(keeping)));
    }
    return lines;
}

std::vector<std::string> rebuildableIn(const WorkspaceSnapshot& start) {
    constexpr std::size_t listed = 20;
    std::vector<std::string> paths;
    for (const auto& [path, state] : start.entries)
        if (state.keeping == Keeping::Rebuildable && paths.size() < listed)
            paths.push_back(path);
    return paths;
}

// A removal has no time of its own, and stays: bringing a file back loses nothing.
void leaveOutLaterEdits(RunChanges& changes, std::int64_t ended) {
    changes.ended = std::min(changes.ended, ended);
    for (FileChange& change : changes.files)
        if (change.after.changed > ended)
            change.after.keeping = Keeping::Later;
    std::erase_if(changes.files, [](const FileChange& change) {
        return change.after.keeping == Keeping::Later && !change.before.exists();
    });
}

// The log is what makes a run ended, so it comes after the changes and before the rest is removed.
void storeEndedRun(const ProjectState& project, const RecordStore& store, RunRecord& record,
                   const AccessTally& tally, RunChanges& changes) {
    addHeldChanges(project, record.id, changes);
    record.changeCount = changeRows(changes).size();
    if (!changes.files.empty())
        store.save(record.id + ".changes", encodeChanges(changes));
    if (fileKind(project.logFolder()) == FileKind::Absent)
        project.makeFolder(project.directory());
    store.save(project.runFile(record.id), formatRunLog(record, tally));
    store.remove(record.id + ".begun");
    store.remove(record.id + ".before");
}

void finishKilledRecord(const ProjectState& project, RecordStore& store, SnapshotTaker taker,
                        const std::string& id) {
    const std::string begun = store.path(id + ".begun");
    struct stat status {};
    if (fileKind(project.runFile(id)) != FileKind::Absent || ::stat(begun.c_str(), &status) != 0)
        return store.remove(id + ".begun");
    RunRecord record{.title = "(unknown)", .result = {.end = RunResult::End::Stopped}, .id = id};
    try {
        record = readRunLog(begun, nullptr);
    } catch (const Error&) {
        record.started = std::chrono::system_clock::from_time_t(status.st_mtime); // emptied by a power cut
    }
    RunChanges changes;
    const std::optional<WorkspaceSnapshot> start = store.snapshot(id + ".before");
    record.filesRecorded = record.filesRecorded && start;
    if (start) {
        changes =
            taker.changesSince(*start, std::chrono::nanoseconds(record.started.time_since_epoch()).count());
        leaveOutLaterEdits(changes, FileState::of(status).modified + heartbeatSlack.count());
    }
    record.notices.emplace_back("Grantscope ended before it could finish this record, so the run's result, "
                                "refusals and output are unknown");
    storeEndedRun(project, store, record, AccessTally(0), changes);
}

} // namespace

bool finishKilledRecords(const ProjectState& project, RecordStore& store, const RecordLimits& limits,
                         ProgressPacer& progress) {
    bool underWay = false;
    for (const std::string& id : store.runsWith(".begun"))
        if (store.isUnderWay(id))
            underWay = true;
        else
            finishKilledRecord(project, store, {store, project.machine(), limits, progress}, id);
    for (const std::string& id : store.runsWith(".before"))
        if (fileKind(store.path(id + ".begun")) == FileKind::Absent)
            store.remove(id + ".before");
    return underWay;
}

Recording::Recording(const Policy& policy, RunRecord& record, const std::string& eventFile,
                     std::vector<std::string>& warnings, const RecordProgress& progress,
                     const RecordLimits& limits)
    : project_(policy.machine(), policy.workspace().value()), limits_(limits) {
    ProgressPacer pacer(progress);
    RecordStore store(project_, limits_, pacer);
    overlapped_ = finishKilledRecords(project_, store, limits_, pacer);
    if (!policy.inputs().readOnlyWorkspace) {
        start_ = SnapshotTaker(store, project_.machine(), limits_, pacer).before(policy, eventFile);
        warnings = warningsAbout(*start_);
        record.notKept = rebuildableIn(*start_);
    }
    // Taken under the lock, so that no two runs share an id.
    record.started = std::chrono::system_clock::now();
    began_ = fileTimeNow();
    RunRecord unfinished = record;
    unfinished.id = runIdAt(record.started);
    unfinished.filesRecorded = true;
    unfinished.result = {.end = RunResult::End::Stopped};
    if (start_ && ::link(store.path("index").c_str(), store.path(unfinished.id + ".before").c_str()) != 0)
        store.save(unfinished.id + ".before", encodeSnapshot(*start_)); // a file system without hard links
    store.save(unfinished.id + ".begun", formatRunLog(unfinished, AccessTally(0)));
    begun_ = Descriptor(::open(store.path(unfinished.id + ".begun").c_str(), O_RDWR | O_CLOEXEC));
    if (!begun_ || ::flock(begun_.get(), LOCK_EX) != 0)
        throwSystemError("cannot lock " + store.path(unfinished.id + ".begun"));
    if (store.contents().startedPack())
        store.enforceLimits();
    heartbeat_ = std::jthread(beatUntilStopped, begun_.get());
    record.id = unfinished.id;
    record.filesRecorded = true;
}

RunChanges Recording::finish(RunRecord& record, const AccessTally& tally, const RecordProgress& progress) {
    ::futimens(begun_.get(), nullptr);
    heartbeat_.request_stop();
    ProgressPacer pacer(progress);
    RecordStore store(project_, limits_, pacer);
    RunChanges changes;
    if (start_)
        changes = SnapshotTaker(store, project_.machine(), limits_, pacer).changesSince(*start_, began_);
    if (!changes.files.empty()) {
        const std::vector<std::string> ended = project_.runIds();
        if (overlapped_ || store.runsWith(".begun").size() > 1 ||
            (!ended.empty() && ended.front() > record.id))
            record.notices.emplace_back(
                "another run was under way in this workspace, so some of these changes may be that run's");
    }
    storeEndedRun(project_, store, record, tally, changes);
    store.enforceLimits();
    return changes;
}

} // namespace grantscope
