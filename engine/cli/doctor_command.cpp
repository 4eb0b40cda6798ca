#include "engine/actions/policy_store.h"
#include "engine/base/ending_signals.h"
#include "engine/base/error.h"
#include "engine/base/text.h"
#include "engine/cli/commands.h"
#include "engine/cli/output.h"
#include "engine/policy/files/kept_wall.h"
#include "engine/sandbox/doctor/doctor.h"

#include <CLI/CLI.hpp>

namespace grantscope::cli {
namespace {

void addCheckRows(const Check& check, std::vector<TableRow>& rows) {
    const std::size_t first = rows.size();
    const std::string text = check.detail + (check.remedy.empty() ? "" : "\nremedy: " + check.remedy);
    for (const std::string_view line : splitText(text, '\n'))
        rows.push_back({"", "", std::string(line)});
    rows[first][0] = nameOf(check.status);
    rows[first][1] = check.name;
}

int printDiagnosis(const Invocation& invocation, bool keeps) {
    if (keeps && !invocation.options.wall)
        throw Error("--keep needs --wall, to say which wall to keep");
    Json json = Json::array();
    std::vector<TableRow> rows;
    int status = exitYes;
    EndingSignals ending; // the trial runs are brief, and leave nothing behind if they may finish
    const std::vector<Check> checks = diagnose(invocation.machine, invocation.options);
    if (ending.received() != 0)
        return ending.exitStatus();
    for (const Check& check : checks) {
        json.push_back({{"name", check.name},
                        {"status", nameOf(check.status)},
                        {"message", check.detail},
                        {"remedy", check.remedy.empty() ? Json() : Json(check.remedy)}});
        addCheckRows(check, rows);
        if (check.status == Check::Status::Failed)
            status = exitFinding;
    }
    invocation.json ? printJson(json) : printTable(std::move(rows));
    // Going back to namespaces weakens nothing, so that needs no passing trial.
    if (keeps && (invocation.options.wall == WallChoice::Namespaces ||
                  checks.front().status != Check::Status::Failed)) {
        keepWall(invocation.machine, *invocation.options.wall);
        printNotice("kept the choice of wall in " +
                    invocation.machine.abbreviate(keptWallFile(invocation.machine)));
    }
    return status;
}

} // namespace

void addDoctorCommand(CommandLine& line) {
    auto keeps = std::make_shared<bool>();
    line.add(line.root(), "doctor", "Try each facility that a run needs, and name the remedies",
             [keeps](const Invocation& call) { return printDiagnosis(call, *keeps); })
        .add_flag("--keep", *keeps, "Keep the choice of --wall for every later run, if it works");
}

} // namespace grantscope::cli
