#include "engine/cli/accept_command.h"

#include "engine/actions/held_changes.h"
#include "engine/base/paths.h"
#include "engine/base/text.h"
#include "engine/cli/output.h"
#include "engine/cli/runs_output.h"

#include <fmt/format.h>
#include <unistd.h>

namespace grantscope::cli {
namespace {

std::string idToAccept(std::vector<PastRun> runs, const std::vector<std::string>& waiting,
                       const std::string& name) {
    for (const std::string& id : waiting)
        if (std::ranges::none_of(runs, [&id](const PastRun& run) { return run.record.id == id; }))
            runs.emplace_back().record.id = id;
    std::ranges::sort(runs, std::greater(), [](const PastRun& run) { return run.record.id; });
    return runs.empty() && name.empty() ? "" : findRun(runs, name).record.id;
}

void printAcceptOutcomes(const Invocation& call, const ProjectState& project, const AcceptRequest& request,
                         const std::string& id, const std::vector<HeldOutcome>& outcomes) {
    const char* done = request.dryRun ? "waits" : request.discard ? "discarded" : "accepted";
    Json changes = Json::array();
    std::vector<TableRow> rows;
    for (const auto& [path, problem] : outcomes) {
        changes.push_back({{"path", path}, {"outcome", problem.empty() ? done : "waits"}, {"note", problem}});
        rows.push_back({"", problem.empty() ? done : "still waits",
                        shownName(call.machine, project.workspace(), path), problem});
    }
    if (call.json)
        return printJson({{"id", id.empty() ? Json() : Json(id)}, {"changes", changes}});
    printTable(std::move(rows));
    if (std::ranges::any_of(outcomes, [](const HeldOutcome& each) { return !each.problem.empty(); }))
        printLine("`grantscope runs accept --dry-run " + id + "` shows the run's lines, to merge by hand.");
}

} // namespace

int acceptWaitingChanges(const Invocation& call, const ProjectState& project, std::vector<PastRun> recorded,
                         const AcceptRequest& request) {
    const std::vector<std::string> waiting = runsWithWaitingChanges(project);
    const std::string id = idToAccept(std::move(recorded), waiting, request.id);
    std::vector<HeldChange> changes = id.empty() ? std::vector<HeldChange>() : heldChangesOf(project, id);
    std::erase_if(changes, [](const HeldChange& change) { return change.state != HeldState::Waiting; });
    std::vector<std::string> only;
    for (const std::string& name : request.paths) {
        only.push_back(pathFromHere(call, project.workspace(), name));
        if (std::ranges::none_of(
                changes, [&only](const HeldChange& change) { return isChosen(change, {only.back()}); }))
            throw Error("nothing waits at " + name);
    }
    std::erase_if(changes, [&only](const HeldChange& change) { return !isChosen(change, only); });
    if (changes.empty() && !call.json) {
        printLine(request.id.empty() ? "Nothing of the last run waits." : "Nothing of run " + id + " waits.");
        if (!waiting.empty())
            printLine("Changes of earlier runs still wait: " + joinText(waiting, ", "));
        return exitYes;
    }

    const bool asks = !request.yes && !request.dryRun && !call.json && ::isatty(STDIN_FILENO) != 0;
    std::vector<HeldOutcome> outcomes;
    for (const HeldChange& change : changes) {
        outcomes.push_back({change.path});
        if (asks || (request.dryRun && !call.json))
            printDiff(diffOfHeld(change, project.workspace()) + '\n');
    }
    if (asks && !operatorAgrees(request.discard ? "Discard these?"
                                                : "Accept these? They then run outside the sandbox.")) {
        printLine("Nothing was changed.");
        return exitFinding;
    }
    if (!request.dryRun && !changes.empty())
        outcomes =
            request.discard ? discardHeldChanges(project, id, only) : acceptHeldChanges(project, id, only);
    printAcceptOutcomes(call, project, request, id, outcomes);
    return std::ranges::all_of(outcomes, &std::string::empty, &HeldOutcome::problem) ? exitYes : exitFinding;
}

} // namespace grantscope::cli
