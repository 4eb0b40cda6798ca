#include "engine/base/ending_signals.h"
#include "engine/cli/commands.h"
#include "engine/cli/output.h"
#include "engine/sandbox/doctor.h"

namespace grantscope::cli {
namespace {

int printDiagnosis(const Invocation& invocation) {
    Json json = Json::array();
    std::vector<TableRow> rows;
    int status = exitYes;
    EndingSignals ending; // the trial runs are brief, and leave nothing behind if they may finish
    const std::vector<Check> checks = diagnose(invocation.host, invocation.options);
    if (ending.received() != 0)
        return ending.exitStatus();
    for (const Check& check : checks) {
        json.push_back({{"name", check.name},
                        {"status", nameOf(check.status)},
                        {"message", check.detail},
                        {"remedy", check.remedy.empty() ? Json() : Json(check.remedy)}});
        rows.push_back({std::string(nameOf(check.status)), check.name, check.detail});
        if (!check.remedy.empty())
            rows.push_back({"", "", "remedy: " + check.remedy});
        if (check.status == Check::Status::Failed)
            status = exitFinding;
    }
    invocation.json ? printJson(json) : printTable(std::move(rows));
    return status;
}

} // namespace

void addDoctorCommand(CommandLine& line) {
    line.add(line.root(), "doctor", "Try each facility that a run needs, and name the remedies",
             printDiagnosis);
}

} // namespace grantscope::cli
