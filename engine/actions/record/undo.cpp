#include "engine/actions/record/undo.h"

#include "engine/actions/held_changes.h"
#include "engine/actions/record/recording.h"
#include "engine/actions/record/restorer.h"
#include "engine/actions/record/workspace_scan.h"
#include "engine/base/paths.h"
#include "engine/base/resolve.h"
#include "engine/base/text.h"

#include <algorithm>
#include <fmt/format.h>
#include <set>

namespace grantscope {
namespace {

using UndoAction = UndoStep::Action;

class Undoing {
public:
    Undoing(const ProjectState& project, const UndoRequest& request, const RecordProgress& progress)
        : request_(request), progress_(progress), store_(project, {}, progress_),
          draft_(draftNameOf(request.id)) {
        // A run could be changing the very files, and would get the undo into its own record.
        if (finishKilledRecords(project, store_, {}, progress_))
            throw Error("a run is under way in this workspace; try again once it has ended");
        modes_.emplace(store_.modesJournal());
        changes_ = readRunChanges(project, request.id);
        if (changes_.files.empty())
            return;
        WorkspaceSnapshot now = scan(project.machine());
        takeOutDrafts(now);
        steps_ = planUndo(changes_, request, now, store_.contents(), *modes_, progress_);
    }

    void apply(const ProjectState& project) {
        Restorer restorer(changes_, request_.id, store_.contents(), *modes_);
        for (const std::string& draft : drafts_)
            restorer.removeDraftIn(parentPath(draft));
        std::for_each(steps_.rbegin(), steps_.rend(), [&](UndoStep& step) {
            if (step.action != UndoAction::Leave && step.now.exists())
                attempt(step, [&] { restorer.clearAway(step); });
            done_ += step.action == UndoAction::Restore ? 0 : 1;
        });
        for (UndoStep& step : steps_)
            if (step.action == UndoAction::Restore)
                attempt(step, [&] {
                    ++done_;
                    restorer.restore(step);
                });
        modes_.reset();
        discardHeldChanges(project, request_.id, request_.only, request_.redo);
        if (!changes_.files.empty() || !changes_.held.empty())
            UndoneMarks(project, request_.id).saveAfter(request_, changes_, steps_, store_);
    }

    UndoReport report() const {
        UndoReport made{changes_.places.workspace};
        for (const HeldChange& change : changes_.held)
            if (change.state == (request_.redo ? HeldState::Discarded : HeldState::Waiting) &&
                isChosen(change, request_.only))
                made.rows.push_back(
                    {request_.redo ? UndoAction::Restore : UndoAction::Discard, change.path, false,
                     request_.redo ? "to wait for acceptance again" : "it was waiting to be accepted"});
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
    WorkspaceSnapshot scan(const Machine& machine) {
        std::map<std::string, Keeping> decided;
        const WorkspaceSnapshot index = store_.snapshot("index").value_or(WorkspaceSnapshot());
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
    void takeOutDrafts(WorkspaceSnapshot& now) {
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

    const UndoRequest& request_;
    ProgressPacer progress_;
    RecordStore store_;
    std::optional<OpenedModes> modes_;
    std::string draft_;
    std::vector<std::string> drafts_;
    RunChanges changes_;
    std::vector<UndoStep> steps_;
    std::size_t done_ = 0;
};

} // namespace

std::string_view nameOf(UndoStep::Action action) {
    switch (action) {
    case UndoAction::Restore:
        return "restore";
    case UndoAction::Remove:
        return "remove";
    case UndoAction::Leave:
        return "leave";
    case UndoAction::Discard:
        return "discard";
    }
    return {};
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
    if (const std::size_t discarded = count(UndoAction::Discard))
        parts.push_back((applied ? "discarded " : "discard ") + counted(discarded, "waiting change"));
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
    undoing.apply(project);
    return undoing.report();
}

} // namespace grantscope
