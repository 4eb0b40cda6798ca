#include "engine/actions/held_changes.h"

#include "engine/base/paths.h"
#include "engine/sandbox/held/journals.h"

#include <algorithm>

namespace grantscope {
namespace {

std::string heldFolderOfRun(const ProjectState& project, const std::string& id) {
    return joinPath(heldFolderOf(project.machine(), project.workspace()), id);
}

std::vector<std::string> runsWithHeldChanges(const ProjectState& project) {
    std::vector<std::string> ids;
    for (const DirectoryEntry& entry : listDirectory(heldFolderOf(project.machine(), project.workspace())))
        if (entry.kind == FileKind::Directory)
            ids.push_back(entry.name);
    std::ranges::reverse(ids);
    return ids;
}

std::string putInForce(const Machine& machine, const HeldChange& change) {
    const FileImage now = imageOf(change.path);
    if (now.sameAs(change.after))
        return {};
    if (!now.sameAs(change.before))
        return "it has changed since the run began";
    tellRunsUnderWay(machine, {.path = change.path, .runner = change.runner, .image = change.after});
    if (putImage(change.path, change.after))
        return {};
    std::string problem =
        errno == ELOOP ? "a link lies on the way to it" : std::generic_category().message(errno);
    tellRunsUnderWay(machine, {.path = change.path, .runner = change.runner, .image = now});
    return problem;
}

} // namespace

std::vector<std::string> runsWithWaitingChanges(const ProjectState& project) {
    std::vector<std::string> ids = runsWithHeldChanges(project);
    std::erase_if(
        ids, [&project](const std::string& id) { return !holdsWaitingChange(heldFolderOfRun(project, id)); });
    return ids;
}

std::vector<HeldChange> heldChangesOf(const ProjectState& project, const std::string& id) {
    return readHeldChanges(heldFolderOfRun(project, id));
}

void addHeldChanges(const ProjectState& project, const std::string& id, RunChanges& changes) {
    changes.places.workspace = project.workspace();
    changes.held = heldChangesOf(project, id);
    changes.id = id;
}

bool isChosen(const HeldChange& change, const std::vector<std::string>& only) {
    return only.empty() || std::ranges::any_of(only, [&change](const std::string& path) {
               return isWithin(change.path, path);
           });
}

std::vector<HeldOutcome> acceptHeldChanges(const ProjectState& project, const std::string& id,
                                           const std::vector<std::string>& only) {
    std::vector<HeldChange> changes = heldChangesOf(project, id);
    // Removals first, since a file may take the place of a directory.
    std::ranges::stable_sort(changes, {}, [](const HeldChange& change) { return change.after.exists(); });
    std::vector<HeldOutcome> outcomes;
    for (HeldChange& change : changes) {
        if (change.state != HeldState::Waiting || !isChosen(change, only))
            continue;
        if (!outcomes.emplace_back(HeldOutcome{change.path, putInForce(project.machine(), change)})
                 .problem.empty())
            continue;
        setHeldState(heldFolderOfRun(project, id), change, HeldState::Accepted);
        if (!change.after.exists() && isWithin(change.path, project.workspace()) && change.runner != "Git")
            removeEmptyParents(change.path, project.workspace());
    }
    std::ranges::sort(outcomes, comesBeforeInTree, &HeldOutcome::path);
    return outcomes;
}

std::vector<HeldOutcome> discardHeldChanges(const ProjectState& project, const std::string& id,
                                            const std::vector<std::string>& only, bool bringBack) {
    std::vector<HeldOutcome> outcomes;
    for (HeldChange& change : heldChangesOf(project, id))
        if (change.state == (bringBack ? HeldState::Discarded : HeldState::Waiting) &&
            isChosen(change, only)) {
            setHeldState(heldFolderOfRun(project, id), change,
                         bringBack ? HeldState::Waiting : HeldState::Discarded);
            outcomes.push_back({change.path});
        }
    return outcomes;
}

void dropOldHeldChanges(const ProjectState& project) {
    constexpr std::size_t kept = 100;
    const std::vector<std::string> ids = runsWithHeldChanges(project);
    for (std::size_t i = kept; i < ids.size(); ++i)
        removeTree(heldFolderOfRun(project, ids[i]));
}

} // namespace grantscope
