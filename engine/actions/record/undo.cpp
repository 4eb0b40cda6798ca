#include "engine/actions/record/undo.h"

#include "engine/actions/record/recording.h"
#include "engine/actions/record/workspace_scan.h"
#include "engine/base/paths.h"
#include "engine/base/resolve.h"
#include "engine/base/text.h"

#include <algorithm>
#include <fcntl.h>
#include <fmt/format.h>
#include <set>

namespace grantscope {
namespace {

using UndoAction = UndoStep::Action;

std::string asideNameOf(const UndoStep& step, const std::string& id) {
    return fmt::format("{}.from-run-{}", baseName(step.path).substr(0, 200), id);
}

class Undoing {
public:
    Undoing(const ProjectState& project, const UndoRequest& request, const RecordProgress& progress)
        : request_(request), progress_(progress), store_(project, {}, progress_),
          draft_(".grantscope-" + request.id + ".tmp") {
        // A run could be changing the very files, and would get the undo into its own record.
        if (finishKilledRecords(project, store_, {}, progress_))
            throw Error("a run is under way in this workspace; try again once it has ended");
        modes_.emplace(store_.modesJournal());
        changes_ = readRunChanges(project, request.id);
        if (changes_.files.empty())
            return;
        Snapshot now = scan(project.machine());
        takeOutDrafts(now);
        steps_ = planUndo(changes_, request, now, store_.contents(), *modes_, progress_);
    }

    void apply() {
        for (const std::string& draft : drafts_)
            ::unlinkat(enter(parentPath(draft)).get(), draft_.c_str(), 0);
        std::for_each(steps_.rbegin(), steps_.rend(), [this](UndoStep& step) {
            if (step.action != UndoAction::Leave && step.now.exists())
                attempt(step, [&] { clearAway(step); });
        });
        for (UndoStep& step : steps_)
            if (step.action == UndoAction::Restore)
                attempt(step, [&] { restore(step); });
        modes_.reset();
        if (request_.redo)
            store_.remove(request_.id + ".undone");
        else if (request_.only.empty() && !changes_.files.empty())
            store_.save(request_.id + ".undone", "");
    }

    UndoReport report() const {
        UndoReport made{changes_.places.workspace};
        std::set<std::pair<std::string_view, std::string_view>> folded;
        for (std::size_t i = 0; i < steps_.size(); ++i) {
            const UndoStep& step = steps_[i];
            UndoRow row{step.action, step.path, (step.wanted.exists() ? step.wanted : step.now).isDirectory(),
                        step.why, step.expected};
            if (step.action == UndoAction::Restore && step.setsAside)
                row.note =
                    "the run's version could not be kept, and becomes " + asideNameOf(step, request_.id);
            const std::string_view repository = changes_.repositoryOf(step.path);
            const bool holdsNext = i + 1 < steps_.size() && isWithin(steps_[i + 1].path, step.path);
            if (!repository.empty() && (repository != step.path || holdsNext) && !step.setsAside) {
                if (!folded.emplace(repository, step.why).second)
                    continue;
                if (step.action != UndoAction::Leave) {
                    const bool goes = repository == step.path && step.action == UndoAction::Remove;
                    row = {goes ? UndoAction::Remove : UndoAction::Restore, std::string(repository), true,
                           goes ? "" : "the repository's refs, index and objects"};
                } else if (const auto alike = countAlike(i, repository); alike > 1) {
                    row.note += fmt::format(" (and {} more in the repository)", alike - 1);
                }
            } else if (holdsNext && step.action != UndoAction::Leave && steps_[i + 1].action == step.action &&
                       step.now.exists() != step.wanted.exists()) {
                continue; // its files speak for it
            }
            made.rows.push_back(std::move(row));
        }
        std::ranges::stable_sort(made.rows, {}, [](const UndoRow& row) {
            return row.action != UndoAction::Leave ? 2 : row.expected ? 1 : 0;
        });
        return made;
    }

private:
    std::size_t countAlike(std::size_t first, std::string_view repository) const {
        std::size_t count = 0;
        for (std::size_t i = first; i < steps_.size() && isWithin(steps_[i].path, repository); ++i)
            count += steps_[i].why == steps_[first].why ? 1 : 0;
        return count;
    }

    // It enters each directory in which the run changed something, whatever that has come to look like.
    Snapshot scan(const Machine& machine) {
        std::map<std::string, Keeping> decided;
        const Snapshot index = store_.snapshot("index").value_or(Snapshot());
        for (const PathState& entry : index.entries)
            if (entry.state.isDirectory() && !entry.state.isKept())
                decided.emplace(entry.path, entry.state.keeping);
        std::set<std::string> entered;
        for (const FileChange& change : changes_.files)
            for (std::string above = parentPath(change.path); entered.insert(above).second;)
                above = parentPath(above);
        const auto decide = [&](const std::string& directory) -> std::optional<Keeping> {
            if (entered.contains(directory))
                return Keeping::Kept;
            const auto found = decided.find(directory);
            return found == decided.end() ? std::nullopt : std::optional(found->second);
        };
        return scanWorkspace(changes_.places, {decide, realPath(machine.ownHome(XdgHome::State))}, *modes_,
                             progress_);
    }

    // What a killed undo was writing. No run can have made one, since none knows its id.
    void takeOutDrafts(Snapshot& now) {
        std::erase_if(now.entries, [this](const PathState& entry) {
            if (entry.path.ends_with(draft_))
                drafts_.push_back(entry.path);
            return entry.path.ends_with(draft_);
        });
        for (const std::string& draft : drafts_)
            if (const auto above = std::ranges::find(now.entries, parentPath(draft), &PathState::path);
                above != now.entries.end())
                --above->state.size;
    }

    template <typename Work>
    void attempt(UndoStep& step, Work work) {
        progress_.report([this] { return fmt::format("undoing: {} of {} files", done_, steps_.size()); });
        try {
            work();
        } catch (const Error& error) {
            step.leave(error.what());
        }
    }

    Descriptor enter(const std::string& directory) {
        modes_->open(directory, S_IRWXU);
        Descriptor opened = openThroughNoLink(directory, O_PATH | O_DIRECTORY);
        if (!opened)
            throwSystemError("cannot enter its directory");
        return opened;
    }

    // The plan is a moment old, and an editor may have saved the file since.
    static void requireUntouched(const UndoStep& step, int directory) {
        struct stat status {};
        const bool exists =
            ::fstatat(directory, baseName(step.path).c_str(), &status, AT_SYMLINK_NOFOLLOW) == 0;
        const FileState now = exists ? FileState::of(status) : FileState();
        if (now.isDirectory() ? !step.now.isDirectory()
                              : now.inode != step.now.inode || now.modified != step.now.modified)
            throw Error("it has changed since the run");
    }

    // Removes what is there, unless the wanted file can simply be renamed over it.
    void clearAway(UndoStep& step) {
        if (step.wanted.exists() && step.wanted.isDirectory() == step.now.isDirectory())
            return;
        const Descriptor directory = enter(parentPath(step.path));
        requireUntouched(step, directory.get());
        if (step.setsAside)
            setAside(step, directory.get());
        else if (::unlinkat(directory.get(), baseName(step.path).c_str(),
                            step.now.isDirectory() ? AT_REMOVEDIR : 0) != 0)
            throwSystemError("cannot remove it");
        done_ += step.wanted.exists() ? 0 : 1;
        if (step.wanted.exists())
            step.now = {};
    }

    void setAside(const UndoStep& step, int directory) const {
        if (::renameat2(directory, baseName(step.path).c_str(), directory,
                        asideNameOf(step, request_.id).c_str(), RENAME_NOREPLACE) != 0)
            throwSystemError("cannot set it aside");
    }

    void restore(const UndoStep& step) {
        ++done_;
        const FileState& wanted = step.wanted;
        if (wanted.isDirectory() && step.now.isDirectory())
            return modes_->endAs(step.path, wanted.permissions());
        const Descriptor directory = enter(parentPath(step.path));
        const std::string name = baseName(step.path);
        if (wanted.isDirectory()) {
            modes_->endAs(step.path, wanted.permissions());
            if (::mkdirat(directory.get(), name.c_str(), S_IRWXU) != 0)
                throwSystemError("cannot make it");
            return giveOwner(directory.get(), name, wanted);
        }
        try {
            writeDraft(step, directory.get());
            requireUntouched(step, directory.get());
            if (step.setsAside && step.now.exists())
                setAside(step, directory.get());
            if (::renameat(directory.get(), draft_.c_str(), directory.get(), name.c_str()) != 0)
                throwSystemError("cannot replace it");
        } catch (const Error&) {
            ::unlinkat(directory.get(), draft_.c_str(), 0);
            throw;
        }
    }

    // Only root can give a file away, and for anyone else the file is theirs already.
    static void giveOwner(int directory, const std::string& name, const FileState& wanted) {
        [[maybe_unused]] const int result =
            ::fchownat(directory, name.c_str(), wanted.owner, wanted.group, AT_SYMLINK_NOFOLLOW);
    }

    void writeDraft(const UndoStep& step, int directory) {
        const FileState& wanted = step.wanted;
        if (wanted.isLink()) {
            if (::symlinkat(wanted.target.c_str(), directory, draft_.c_str()) != 0)
                throwSystemError("cannot make the link");
            return giveOwner(directory, draft_, wanted);
        }
        if (!wanted.isRegular()) {
            if (::mknodat(directory, draft_.c_str(), wanted.mode, 0) != 0)
                throwSystemError("cannot make it");
            giveOwner(directory, draft_, wanted);
            ::fchmodat(directory, draft_.c_str(), wanted.permissions(), AT_SYMLINK_NOFOLLOW);
            return;
        }
        const Descriptor file(
            ::openat(directory, draft_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR));
        if (!file)
            throwSystemError("cannot write it");
        bool isText = true;
        store_.contents().read(wanted, [&](std::string_view piece) {
            isText = isText && piece.find('\0') == std::string_view::npos;
            if (!writeAll(file.get(), piece))
                throwSystemError("cannot write it");
        });
        giveOwner(directory, draft_, wanted);
        if (::fchmod(file.get(), wanted.permissions()) != 0)
            throwSystemError("cannot set its mode");
        // An edited source must look new, or the next build would keep what it made from the run's version.
        if (isText && step.now.exists() && changes_.repositoryOf(step.path).empty())
            return;
        const auto seconds =
            std::chrono::floor<std::chrono::seconds>(std::chrono::nanoseconds(wanted.modified));
        const std::array<timespec, 2> times{
            {{0, UTIME_OMIT},
             {seconds.count(), wanted.modified - std::chrono::nanoseconds(seconds).count()}}};
        ::futimens(file.get(), times.data());
    }

    const UndoRequest& request_;
    ProgressPacer progress_;
    RecordStore store_;
    std::optional<OpenedModes> modes_;
    std::string draft_; ///< the name under which a file is written, before it takes its place
    std::vector<std::string> drafts_;
    RunChanges changes_;
    std::vector<UndoStep> steps_;
    std::size_t done_ = 0;
};

} // namespace

std::string_view nameOf(UndoStep::Action action) {
    return action == UndoAction::Restore ? "restore" : action == UndoAction::Remove ? "remove" : "leave";
}

std::size_t UndoReport::count(UndoStep::Action action) const {
    return static_cast<std::size_t>(std::ranges::count(rows, action, &UndoRow::action));
}

bool UndoReport::isComplete() const {
    return std::ranges::all_of(
        rows, [](const UndoRow& row) { return row.action != UndoAction::Leave || row.expected; });
}

std::string UndoReport::summary(bool applied) const {
    std::vector<std::string> parts;
    if (const std::size_t restored = count(UndoAction::Restore))
        parts.push_back((applied ? "restored " : "restore ") + counted(restored, "path"));
    if (const std::size_t removed = count(UndoAction::Remove))
        parts.push_back((applied ? "removed " : "remove ") + counted(removed, "path"));
    if (const std::size_t left = count(UndoAction::Leave))
        parts.push_back((applied ? "left " : "leave ") + counted(left, "path") + " alone");
    const std::string last = parts.empty() ? applied ? "changed nothing" : "change nothing" : parts.back();
    parts.resize(parts.empty() ? 0 : parts.size() - 1);
    return (applied ? "It " : "It would ") + joinText(parts, ", ") + (parts.empty() ? "" : " and ") + last +
           '.';
}

UndoReport previewUndo(const ProjectState& project, const UndoRequest& request,
                       const RecordProgress& progress) {
    return Undoing(project, request, progress).report();
}

UndoReport undoRun(const ProjectState& project, const UndoRequest& request, const RecordProgress& progress) {
    Undoing undoing(project, request, progress);
    undoing.apply();
    return undoing.report();
}

bool wasUndone(const ProjectState& project, const std::string& id) {
    return fileKind(joinPath(RecordStore::folderOf(project), id + ".undone")) == FileKind::Regular;
}

} // namespace grantscope
