#include "engine/cli/runs_output.h"

#include "engine/base/paths.h"
#include "engine/base/text.h"
#include "engine/cli/output.h"
#include "engine/policy/words.h"

#include <fmt/chrono.h>
#include <fmt/format.h>
#include <iostream>

namespace grantscope::cli {
namespace {

constexpr std::size_t listedFiles = 100;

std::string localStartOf(const RunRecord& record) {
    return fmt::format("{:%F %T}", fmt::localtime(std::chrono::system_clock::to_time_t(record.started)));
}

Json runHeadToJson(const ProjectState& project, const RunRecord& record) {
    return {{"id", record.id},
            {"time", timeStamp(record.started)},
            {"command", record.title},
            {"status", record.result.exitStatus()},
            {"end", nameOf(record.result.end)},
            {"undone", UndoneMarks(project, record.id).whole()}};
}

Json recordedRunToJson(const ProjectState& project, const RecordedRun& run, ContentStore* contents) {
    const RunRecord& record = run.record;
    const UndoneMarks undone(project, record.id);
    Json json = runHeadToJson(project, record);
    json.update({{"digest", record.digest.empty() ? Json() : Json(record.digest)},
                 {"refusals", Json::array()},
                 {"hosts", Json::array()},
                 {"changes", Json::array()},
                 {"files_recorded", record.filesRecorded},
                 {"not_kept", record.notKept},
                 {"notices", record.notices}});
    for (const TallyRow& row : run.tally.rows())
        if (row.prominence == Prominence::Refused)
            json["refusals"].push_back({{"program", row.programs.load()->front()},
                                        {"operation", nameOf(row.operation)},
                                        {"path", row.path},
                                        {"count", row.count.load()},
                                        {"reason", nameOf(row.reason)},
                                        {"from_output", row.fromOutput}});
    for (const HostUse& use : record.hosts)
        json["hosts"].push_back({{"host", use.host},
                                 {"port", use.port},
                                 {"outcome", nameOf(use.admitted ? Outcome::Admitted : Outcome::Refused)},
                                 {"count", use.count}});
    for (const ChangeRow& row : run.rows) {
        Json change{{"path", row.path},
                    {"kind", nameOf(row.kind)},
                    {"held", row.waits},
                    {"kept", row.risk != ChangeRisk::Irreversible && row.risk != ChangeRisk::Rebuildable},
                    {"undone", undone.covers(row.path)},
                    {"note", row.note}};
        if (contents != nullptr)
            change["diff"] = diffOfRow(run.changes, row, *contents);
        json["changes"].push_back(std::move(change));
    }
    return json;
}

void printSection(const std::string& heading, std::vector<TableRow> rows) {
    if (rows.empty())
        return;
    const std::size_t unlisted = rows.size() - std::min(rows.size(), listedFiles);
    rows.resize(rows.size() - unlisted);
    if (!heading.empty())
        printLine(heading);
    printTable(std::move(rows));
    if (unlisted > 0)
        printLine(fmt::format("  and {} more; --json has them all", unlisted));
}

} // namespace

std::string shownName(const Machine& machine, const std::string& workspace, const std::string& path) {
    return isWithin(path, workspace) ? nameInWorkspace(path, workspace) : machine.abbreviate(path);
}

std::string pathFromHere(const Invocation& call, const std::string& workspace, const std::string& name) {
    const std::string& here = call.machine.currentDirectory();
    return normalPath(call.machine.expand(name, isWithin(here, workspace) ? here : workspace));
}

bool operatorAgrees(const char* question) {
    std::fflush(stdout);
    std::fputs(fmt::format("grantscope: {} y/N ", question).c_str(), stderr);
    std::string answer;
    std::getline(std::cin, answer);
    const std::string_view word = trimmed(answer);
    return word == "y" || word == "Y" || word == "yes";
}

// Tabs stay, so that code keeps its shape.
void printDiff(std::string_view diff) {
    for (std::string_view line : splitText(diff.substr(0, diff.rfind('\n')), '\n')) {
        std::vector<std::string> parts;
        for (const std::string_view part : splitText(line, '\t'))
            parts.push_back(printable(part));
        printText(joinText(parts, "\t") + '\n');
    }
}

void printRunList(const ProjectState& project, const std::vector<PastRun>& runs, bool json) {
    Json list = Json::array();
    std::vector<TableRow> rows{{"ID", "STARTED", "STATUS", "CHANGES", "COMMAND"}};
    for (const auto& [file, record] : runs) {
        list.push_back(runHeadToJson(project, record));
        rows.push_back({record.id, localStartOf(record), std::to_string(record.result.exitStatus()),
                        !record.filesRecorded ? "unknown"
                                              : std::to_string(record.changeCount) +
                                                    (list.back().at("undone") ? ", undone" : ""),
                        record.title});
    }
    if (json)
        printJson(list);
    else if (runs.empty())
        printLine("No run is recorded in this workspace.");
    else
        printTable(std::move(rows));
}

void printRecordedRun(const ProjectState& project, const std::string& workspace, const RecordedRun& run,
                      bool withDiffs, bool json) {
    std::optional<ContentStore> contents;
    if (withDiffs)
        contents.emplace(RecordStore::folderOf(project));
    if (json)
        return printJson(recordedRunToJson(project, run, contents ? &*contents : nullptr));

    const RunRecord& record = run.record;
    const UndoneMarks undone(project, record.id);
    const auto name = [&](const std::string& path) { return shownName(project.machine(), workspace, path); };
    printTable({{"Run", record.id + (undone.whole() ? " (undone)" : "")},
                {"Command", record.title},
                {"Started", localStartOf(record)},
                {"Result", record.result.summary()},
                {"Policy", record.digest.empty() ? "not recorded" : record.digest}});
    printLine();
    std::vector<TableRow> rows;
    for (const ChangeRow& row : run.rows)
        rows.push_back({"", std::string(nameOf(row.kind)), name(row.path) + (row.isDirectory ? "/" : ""),
                        undone.covers(row.path) ? "undone" : row.note});
    printSection("Files, riskiest first: " + summaryOfRows(run.rows), std::exchange(rows, {}));
    if (run.rows.empty())
        printLine(record.filesRecorded ? "It changed no file in the workspace."
                                       : "Its changes were not recorded.");
    for (const TallyRow& row : run.tally.rows())
        if (row.prominence == Prominence::Refused && !row.isEndpoint)
            rows.push_back({"", programsOf(row), std::string(nameOf(row.operation)),
                            project.machine().abbreviate(row.path), whyRefused(row)});
    printSection("Refused", std::exchange(rows, {}));
    for (const HostUse& use : record.hosts)
        rows.push_back({"", use.admitted ? "reached" : "refused", Endpoint{use.host, use.port}.text(),
                        counted(use.count, "time")});
    printSection("Hosts", std::exchange(rows, {}));
    for (const std::string& path : record.notKept)
        rows.push_back({"", name(path) + '/'});
    printSection("Not kept, since they can be rebuilt", std::exchange(rows, {}));
    for (const std::string& notice : record.notices)
        rows.push_back({"", notice});
    printSection("Notices", std::move(rows));
    for (std::size_t i = 0; contents && i < run.rows.size(); ++i)
        printDiff('\n' + diffOfRow(run.changes, run.rows[i], *contents));
}

void printRunDifferences(const Machine& machine, const std::string& workspace, const RunRecord& older,
                         const RunRecord& newer, const std::vector<RunDifference>& differences, bool json) {
    const bool policyDiffers = older.digest != newer.digest && !older.digest.empty() && !newer.digest.empty();
    if (json) {
        Json changes = Json::array();
        for (const RunDifference& each : differences)
            changes.push_back({{"subject", nameOf(each.subject)},
                               {"path", each.path},
                               {"kind", each.what},
                               {"only_in", each.inNew ? "new" : "old"}});
        return printJson(
            {{"old", older.id}, {"new", newer.id}, {"same_policy", !policyDiffers}, {"changes", changes}});
    }
    for (const RunRecord* record : {&newer, &older}) {
        std::vector<TableRow> rows;
        for (const RunDifference& each : differences)
            if (each.inNew == (record == &newer))
                rows.push_back(
                    {"", each.subject == RunDifference::Subject::Refusal ? "refused " + each.what : each.what,
                     each.subject == RunDifference::Subject::Host
                         ? each.path
                         : shownName(machine, workspace, each.path)});
        printSection(fmt::format("Only in {}: {}", record->id, record->title), std::move(rows));
    }
    if (differences.empty())
        printLine("They changed the same files, met the same refusals and reached the same hosts.");
    if (policyDiffers)
        printLine("They ran under different policies.");
    if (older.result.exitStatus() != newer.result.exitStatus())
        printLine(fmt::format("The status went from {} to {}.", older.result.exitStatus(),
                              newer.result.exitStatus()));
}

Json undoToJson(const std::string& id, const UndoReport& report, bool applied) {
    Json steps = Json::array();
    for (const UndoRow& row : report.rows)
        steps.push_back({{"path", row.path}, {"action", nameOf(row.action)}, {"note", row.note}});
    return {{"id", id}, {"applied", applied}, {"complete", report.isComplete()}, {"steps", steps}};
}

void printUndoRows(const UndoReport& report, bool onlyLeftAlone) {
    std::vector<TableRow> rows;
    for (const UndoRow& row : report.rows)
        if (!onlyLeftAlone || row.action == UndoStep::Action::Leave)
            rows.push_back({"", std::string(nameOf(row.action)),
                            nameInWorkspace(row.path, report.workspace) + (row.isDirectory ? "/" : ""),
                            row.note});
    printSection("", std::move(rows));
}

void printUndoOutcome(const UndoRequest& request, const UndoReport& report, bool applied,
                      const std::vector<PastRun>& runs) {
    if (report.rows.empty()) {
        printLine(request.redo ? "There is nothing to redo." : "There is nothing to undo.");
        const auto earlier = std::ranges::find_if(runs, [&request](const PastRun& run) {
            return run.record.id < request.id && run.record.changeCount > 0;
        });
        if (earlier != runs.end() && !request.redo)
            printLine(fmt::format("The last run before it that changed files is {}: {}", earlier->record.id,
                                  earlier->record.title));
        return;
    }
    printLine(report.summary(applied));
    if (applied && !request.redo && report.changesAnything())
        printLine("What was replaced is kept: `grantscope runs undo --redo " + request.id +
                  "` brings it back.");
}

} // namespace grantscope::cli
