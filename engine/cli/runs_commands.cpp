#include "engine/actions/record/run_history.h"
#include "engine/actions/record/undo.h"
#include "engine/base/paths.h"
#include "engine/base/resolve.h"
#include "engine/base/text.h"
#include "engine/cli/accept_command.h"
#include "engine/cli/commands.h"
#include "engine/cli/output.h"
#include "engine/cli/progress_line.h"
#include "engine/cli/runs_output.h"

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include <unistd.h>

namespace grantscope::cli {
namespace {

struct RunsArguments {
    std::string id;
    std::string newId;
    std::vector<std::string> paths;
    bool diff = false;
    bool dryRun = false;
    bool yes = false;
    bool redo = false;
    bool discard = false;
};

// No policy is loaded: a run may have wrecked what one is made from, and its record must still open.
std::string workspaceOfRuns(const Invocation& call) {
    const std::string path = call.locate(call.options.workspace.value_or("."));
    if (fileKind(path) == FileKind::Absent)
        throw Error("the workspace " + path + " does not exist");
    return realPath(path);
}

/// The record of the workspace that a command was given.
struct OpenedHistory {
    explicit OpenedHistory(const Invocation& call)
        : workspace(workspaceOfRuns(call)), project(call.machine, workspace),
          runs(recordedRuns(project, ProgressLine().callback())) {}

    std::string workspace;
    ProjectState project;
    std::vector<PastRun> runs;
};

std::vector<std::string> pathsNamed(const Invocation& call, const RunsArguments& arguments,
                                    const std::string& workspace, const RunChanges& changes) {
    std::vector<std::string> paths;
    for (const std::string& name : arguments.paths) {
        const std::string path = pathFromHere(call, workspace, name);
        const auto liesThere = [&path](const auto& change) { return isWithin(change.path, path); };
        if (std::ranges::none_of(changes.files, liesThere) && std::ranges::none_of(changes.held, liesThere))
            throw Error("this run did not change " + name);
        paths.push_back(path);
    }
    return paths;
}

int listRuns(const Invocation& call, const RunsArguments& /*arguments*/) {
    const OpenedHistory history(call);
    printRunList(history.project, history.runs, call.json);
    return exitYes;
}

int showRun(const Invocation& call, const RunsArguments& arguments) {
    const OpenedHistory history(call);
    RecordedRun run(history.project, findRun(history.runs, arguments.id));
    const std::vector<std::string> paths = pathsNamed(call, arguments, history.workspace, run.changes);
    if (!paths.empty())
        std::erase_if(run.rows, [&paths](const ChangeRow& row) {
            return std::ranges::none_of(paths, [&row](const std::string& path) {
                return isWithin(row.path, path) || (row.isRepository && isWithin(path, row.path));
            });
        });
    printRecordedRun(history.project, history.workspace, run, arguments.diff, call.json);
    return exitYes;
}

int diffRuns(const Invocation& call, const RunsArguments& arguments) {
    const OpenedHistory history(call);
    const RecordedRun older(history.project, findRun(history.runs, arguments.id));
    const RecordedRun newer(history.project, findRun(history.runs, arguments.newId));
    const std::vector<RunDifference> differences = compareRuns(older, newer);
    printRunDifferences(call.machine, history.workspace, older.record, newer.record, differences, call.json);
    return differences.empty() ? exitYes : exitFinding;
}

int undoRecordedRun(const Invocation& call, const RunsArguments& arguments) {
    const OpenedHistory history(call);
    const RunRecord record = findRun(history.runs, arguments.id).record;
    if (!record.filesRecorded)
        throw Error("the files of run " + record.id + " were not recorded, so it cannot be undone");
    const RunChanges changes = readRunChanges(history.project, record.id);
    const UndoRequest request{record.id, pathsNamed(call, arguments, history.workspace, changes),
                              arguments.redo};
    if (!call.json)
        printLine(
            fmt::format("{} run {}: {}", request.redo ? "Redoing" : "Undoing", record.id, record.title));

    const bool asks = !arguments.yes && !call.json && ::isatty(STDIN_FILENO) != 0;
    UndoReport report;
    if (arguments.dryRun || asks) {
        report = previewUndo(history.project, request, ProgressLine().callback());
        call.json ? printJson(undoToJson(record.id, report, false)) : printUndoRows(report, false);
        if (arguments.dryRun || !report.changesAnything()) {
            if (!call.json)
                printUndoOutcome(request, report, false, history.runs);
            return report.isComplete() ? exitYes : exitFinding;
        }
        if (!operatorAgrees(request.redo ? "Redo these?" : "Undo these?")) {
            printLine("Nothing was changed.");
            return exitFinding;
        }
    }
    const std::size_t foreseen = report.count(UndoStep::Action::Leave);
    report = undoRun(history.project, request, ProgressLine().callback());
    if (call.json) {
        printJson(undoToJson(record.id, report, true));
    } else {
        if (!asks || report.count(UndoStep::Action::Leave) != foreseen)
            printUndoRows(report, asks);
        printUndoOutcome(request, report, true, history.runs);
    }
    return report.isComplete() ? exitYes : exitFinding;
}

int acceptRecordedRun(const Invocation& call, const RunsArguments& arguments) {
    const OpenedHistory history(call);
    return acceptWaitingChanges(
        call, history.project, history.runs,
        {arguments.id, arguments.paths, arguments.dryRun, arguments.yes, arguments.discard});
}

} // namespace

void addRunsCommands(CommandLine& line) {
    auto arguments = std::make_shared<RunsArguments>();
    CLI::App& runs = line.group("runs", "Review, undo and accept what this workspace's runs did");
    const auto add = [&](const char* name, const char* description, auto action) -> CLI::App& {
        return line.add(runs, name, description,
                        [arguments, action](const Invocation& call) { return action(call, *arguments); });
    };
    const auto takeRunAndPaths = [&arguments](CLI::App& command) {
        command.add_option("id", arguments->id, "A run, or the start or end of its id (default: the last)")
            ->type_name("ID");
        command.add_option("--path", arguments->paths, "Just this file or directory; repeats")
            ->type_name("PATH")
            ->allow_extra_args(false);
    };
    add("list", "List the recorded runs, newest first", listRuns);

    CLI::App& show = add("show", "Show what a run changed, was refused and reached", showRun);
    takeRunAndPaths(show);
    show.add_flag("--diff", arguments->diff, "Show the changed lines too");

    CLI::App& diff = add("diff", "Say what one run did that another did not", diffRuns);
    diff.add_option("old", arguments->id, "The earlier run")->type_name("ID")->required();
    diff.add_option("new", arguments->newId, "The later run")->type_name("ID")->required();

    CLI::App& undo = add("undo", "Take back what a run changed in the workspace", undoRecordedRun);
    takeRunAndPaths(undo);
    undo.add_flag("--dry-run", arguments->dryRun, "Show what it would do, and change nothing");
    undo.add_flag("--yes", arguments->yes, "Do not ask at a terminal");
    undo.add_flag("--redo", arguments->redo, "Bring back what an undo replaced");

    CLI::App& accept =
        add("accept", "Put in force a run's changes to files that run later", acceptRecordedRun);
    takeRunAndPaths(accept);
    accept.add_flag("--dry-run", arguments->dryRun, "Show what waits, and change nothing");
    accept.add_flag("--yes", arguments->yes, "Do not ask at a terminal");
    accept.add_flag("--discard", arguments->discard, "Drop them instead");
}

} // namespace grantscope::cli
