#include "engine/actions/record/undo_plan.h"

#include "engine/actions/record/snapshots.h"
#include "engine/actions/record/undo_repository.h"
#include "engine/base/paths.h"
#include "engine/policy/git/git_index.h"

#include <algorithm>
#include <fmt/format.h>
#include <set>

namespace grantscope {
namespace {

class UndoPlanner {
public:
    UndoPlanner(const RunChanges& changes, const UndoRequest& request, const WorkspaceSnapshot& now,
                ContentStore& contents, OpenedModes& modes)
        : changes_(changes), request_(request), snapshot_(now), now_(now), contents_(contents),
          modes_(modes) {
        // A repository is undone whole or not at all.
        for (const std::string& path : request.only) {
            const std::string_view repository = changes.repositoryOf(path);
            std::string chosen = *chosen_.emplace(repository.empty() ? path : repository).first;
            while (chosen != "/")
                aboveChosen_.insert(chosen = parentPath(chosen));
        }
    }

    std::vector<UndoStep> plan(ProgressPacer& progress) {
        for (const FileChange& change : changes_.files) {
            progress.report(
                [this] { return fmt::format("comparing with the record: {} files", steps_.size()); });
            const FileState& from = request_.redo ? change.before : change.after;
            const FileState& to = request_.redo ? change.after : change.before;
            const bool isWayToChosen =
                aboveChosen_.contains(change.path) && to.isDirectory() && !from.isDirectory();
            if (isChosen(change.path) || isWayToChosen)
                addStep({.path = change.path, .now = now_[change.path], .wanted = to}, from);
        }
        keepRepositoriesWhole(steps_, changes_, snapshot_);
        leaveWhatHasNoDirectory();
        leaveDirectoriesThatStayInUse();
        return std::move(steps_);
    }

private:
    bool isChosen(std::string path) const {
        while (!chosen_.empty() && path != "/" && !chosen_.contains(path))
            path = parentPath(path);
        return chosen_.empty() || chosen_.contains(path);
    }

    bool isIn(const UndoStep& step, const FileState& recorded) {
        const FileState& now = step.now;
        if (now.mode != recorded.mode || now.target != recorded.target || recorded.keeping == Keeping::Later)
            return false;
        if (!now.isRegular())
            return true;
        if (now.hasStampOf(recorded) && (recorded.settled != 0 || !contents_.holds(recorded)))
            return true;
        if (now.size != recorded.size)
            return false;
        if (!contents_.holds(recorded))
            return false;
        const Descriptor file = openRecordedFile({step.path, now}, modes_);
        return file && contents_.hasSameBytes(recorded, file.get());
    }

    bool isOnlyRefreshedIndex(const UndoStep& step, const FileState& recorded) {
        if (!step.path.ends_with("/index") || changes_.repositoryOf(step.path).empty() ||
            !contents_.holds(recorded) || !step.now.isRegular())
            return false;
        try {
            // A mere `git status` rewrites the index with fresh file times, which is no edit of the
            // operator's.
            const std::optional<GitIndex> before = parseGitIndex(contents_.read(recorded));
            return before &&
                   before == parseGitIndex(readAll(openRecordedFile({step.path, step.now}, modes_).get(),
                                                   1024 * mebibyte, step.path));
        } catch (const Error&) {
            return false;
        }
    }

    void addStep(UndoStep step, const FileState& from) {
        const FileState& to = step.wanted;
        const bool isUnkeptTree =
            (from.isDirectory() && !from.isKept()) || (to.isDirectory() && !to.isKept());
        if (isUnkeptTree ? !to.exists() && !step.now.exists() : isIn(step, to))
            return;
        // Setting a file aside takes two steps, as does making it a directory. A kill may come between them.
        const bool isHalfDone = !step.now.exists() && from.exists() &&
                                (from.isDirectory() != to.isDirectory() || !from.isKept()) &&
                                from.keeping != Keeping::Later;
        const bool isOutOfTheWay = isHalfDone && to.isKept();
        const Keeping lacking = to.isKept() ? from.keeping : to.keeping;
        if (isUnkeptTree && !isOutOfTheWay) {
            step.why = fmt::format("it was not kept: {}", whyNotKept(lacking));
            step.expected = lacking == Keeping::Rebuildable && (to.isDirectory() || !to.exists());
        } else if (!isHalfDone && !isIn(step, from) && !isOnlyRefreshedIndex(step, from)) {
            if (isOnlyRefreshedIndex(step, to))
                return;
            step.why = request_.redo ? "it has changed since the undo" : "it has changed since the run";
        } else if (!to.isKept() || (!to.exists() && !from.isKept())) {
            step.why = fmt::format("it was not kept: {}", whyNotKept(lacking));
        } else if (to.isRegular() && !contents_.holds(to)) {
            step.why = "its kept copy is missing";
        } else if (!to.exists() && from.isRegular() && !contents_.holds(from)) {
            step.why = "its kept copy is missing, so removing it would lose it";
        } else {
            step.action = to.exists() ? UndoStep::Action::Restore : UndoStep::Action::Remove;
            step.setsAside = step.now.isRegular() && !contents_.holds(from);
        }
        steps_.push_back(std::move(step));
    }

    void leaveWhatHasNoDirectory() {
        std::set<std::string, std::less<>> made;
        for (UndoStep& step : steps_) {
            if (step.action != UndoStep::Action::Restore)
                continue;
            const std::string directory = parentPath(step.path);
            const FileState& above = now_[directory];
            if (!step.now.exists() && !made.contains(directory) && !(above.isDirectory() && above.isKept()))
                step.leave(above.isLink() ? "its directory is now a link"
                                          : "its directory is gone, or closed");
            else if (step.wanted.isDirectory())
                made.insert(step.path);
        }
    }

    void leaveDirectoriesThatStayInUse() {
        std::map<std::string, std::uint64_t> accountedFor;
        std::map<std::string, std::uint64_t> removed;
        for (std::size_t i = steps_.size(); i-- > 0;) {
            UndoStep& step = steps_[i];
            if (step.action != UndoStep::Action::Leave && step.now.isDirectory() &&
                !step.wanted.isDirectory() && (!step.now.isKept() || removed[step.path] < step.now.size))
                step.leave("it holds files that stay", !step.wanted.exists() && step.now.isKept() &&
                                                           accountedFor[step.path] == step.now.size);
            const bool goes = step.action == UndoStep::Action::Remove;
            removed[parentPath(step.path)] += goes ? 1 : 0;
            accountedFor[parentPath(step.path)] += goes || (step.expected && step.now.exists()) ? 1 : 0;
        }
    }

    const RunChanges& changes_;
    const UndoRequest& request_;
    const WorkspaceSnapshot& snapshot_;
    SnapshotLookup now_;
    ContentStore& contents_;
    OpenedModes& modes_;
    std::set<std::string> chosen_;
    std::set<std::string> aboveChosen_;
    std::vector<UndoStep> steps_;
};

} // namespace

std::vector<UndoStep> planUndo(const RunChanges& changes, const UndoRequest& request,
                               const WorkspaceSnapshot& now, ContentStore& contents, OpenedModes& modes,
                               ProgressPacer& progress) {
    return UndoPlanner(changes, request, now, contents, modes).plan(progress);
}

} // namespace grantscope
